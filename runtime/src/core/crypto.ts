import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { builtin } from "./builtin.ts";

interface NodeCrypto {
  randomUUID(): string;
  hash?: (algorithm: string, text: string) => string;
}

/** Node's own functions are used where they exist, for speed. */
const nodeCrypto = /* @__PURE__ */ builtin("node:crypto") as NodeCrypto | undefined;

export function randomId(): string {
  const id = (nodeCrypto ?? crypto).randomUUID();
  // Node's is a chain of twenty strings, walked each time it is sent. Reading a character joins them for good.
  id.charCodeAt(0);
  return id;
}

/** SHA-256 of the text, or its HMAC-SHA-256 under `secret`, in hex. */
export function hexDigest(text: string, secret?: string): string {
  if (secret === undefined && nodeCrypto?.hash) return nodeCrypto.hash("sha256", text);
  const utf8 = new TextEncoder();
  const bytes = utf8.encode(text);
  return bytesToHex(secret === undefined ? sha256(bytes) : hmac(sha256, utf8.encode(secret), bytes));
}
