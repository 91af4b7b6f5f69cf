import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { builtin } from "../core/builtin.ts";

interface NodeCrypto {
  hash?: (algorithm: string, text: string) => string;
}

let nodeCrypto: NodeCrypto | undefined;

/** SHA-256 of the text, or its HMAC-SHA-256 under `secret`, in hex. Node's own is used where it exists, for speed. */
export function hexDigest(text: string, secret?: string): string {
  nodeCrypto ??= (builtin("node:crypto") as NodeCrypto | undefined) ?? {};
  if (secret === undefined && nodeCrypto.hash) return nodeCrypto.hash("sha256", text);
  const utf8 = new TextEncoder();
  const bytes = utf8.encode(text);
  return bytesToHex(secret === undefined ? sha256(bytes) : hmac(sha256, utf8.encode(secret), bytes));
}
