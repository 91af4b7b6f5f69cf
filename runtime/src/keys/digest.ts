import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

const utf8 = new TextEncoder();

/** SHA-256 of the text, or its HMAC-SHA-256 under `secret`. */
export function digest(text: string, secret?: string): Uint8Array {
  return secret === undefined ? sha256(utf8.encode(text)) : hmac(sha256, utf8.encode(secret), utf8.encode(text));
}

export function hexDigest(text: string): string {
  return bytesToHex(digest(text));
}
