import { hexToBytes } from "@noble/hashes/utils.js";
import { check, checkOptionNames, checkText } from "../core/arguments.ts";
import { quoted } from "../core/json-text.ts";
import { canonicalText } from "./canonical.ts";
import { hexDigest } from "../core/crypto.ts";
import { resolveScope } from "./scope.ts";

export interface IntentKeyOptions {
  /**
   * Says whose work this is: the same on a retry, and new for new work or another user. `null`: once ever.
   * Default: that of `withIntentScope`. With neither, the call throws MissingScopeError.
   */
  scope?: string | number | null | undefined;
  /** For slots too short for a UUID. At least 16. */
  maxLength?: number | undefined;
  /** Stops anyone who sees a key from testing guesses at its parameters. Changing it changes every key. */
  secret?: string | undefined;
}

const UUID_LENGTH = 36;
const SHORTEST_KEY = 16;
const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";

/** An idempotency key that is the same for the same action, parameters and scope, shaped as a version 4 UUID. */
export function intentKey(action: string, params: unknown, options: IntentKeyOptions = {}): string {
  checkOptionNames("The third argument of intentKey", options, ["scope", "maxLength", "secret"]);
  checkText("action", action);
  const { maxLength = UUID_LENGTH, secret } = options;
  const fits = Number.isInteger(maxLength) && maxLength >= SHORTEST_KEY;
  check(fits, "maxLength", `a whole number, ${SHORTEST_KEY} or more`, maxLength);
  const hash = intentHash(action, params, resolveScope(action, options.scope), secret);
  return maxLength >= UUID_LENGTH ? asUuid(hash) : asShortKey(hash, maxLength);
}

export function intentHash(action: string, params: unknown, scope: string | null, secret?: string): string {
  if (secret !== undefined) checkText("secret", secret);
  const intent = `${quoted(action)},${scope ? quoted(scope) : "null"},${canonicalText(params, "params")}`;
  return hexDigest(`["surefoot-key",1,${intent}]`, secret);
}

export function asUuid(hex: string): string {
  const variant = "89ab"[parseInt(hex.charAt(16), 16) & 3];
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

function asShortKey(hex: string, length: number): string {
  return Array.from(hexToBytes(hex).subarray(0, length), (byte) => BASE32[byte & 31]).join("");
}
