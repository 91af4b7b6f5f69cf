// A stored format (docs/formats.md). The checksum covers the bytes that follow it, so no change can go unseen.
import { createHash } from "node:crypto";
import { isObject } from "../core/arguments.ts";
import { HandoffCorruptError, HandoffInvalidError } from "./errors.ts";

export interface Handoff<T = unknown> {
  value: T;
  /** 1 for the first write to this file, and one more for each write after it. */
  sequence: number;
  producer: string;
  /** ISO 8601. */
  writtenAt: string;
}

const opening = (checksum: string): string => `{"checksum":"sha256:${checksum}",`;
const OPENING_BYTES = opening(sha256("")).length;

export function seal({ sequence, producer, writtenAt }: Omit<Handoff, "value">, valueJson: string): string {
  const header = JSON.stringify({ format: 1, sequence, producer, writtenAt }).slice(1, -1);
  const rest = `${header},"value":${valueJson}}\n`;
  return opening(sha256(rest)) + rest;
}

export function unseal(file: string, bytes: Buffer): Handoff {
  const start = bytes.toString("latin1", 0, OPENING_BYTES);
  if (start !== opening(sha256(bytes.subarray(OPENING_BYTES)))) {
    const reason = start.startsWith('{"checksum":') ? "its checksum does not match" : "it has no handoff envelope";
    throw new HandoffCorruptError(file, bytes.length === 0 ? "the file has no content" : reason);
  }
  const json = parseOrUndefined(bytes.toString("utf8"));
  if (isObject(json) && typeof json.format === "number" && json.format > 1) {
    throw new HandoffInvalidError(file, [
      { path: "", message: `format ${json.format} needs a newer surefoot-runtime` },
    ]);
  }
  if (!isEnvelope(json)) throw new HandoffCorruptError(file, "its envelope is incomplete");
  const { value, sequence, producer, writtenAt } = json;
  return { value, sequence, producer, writtenAt };
}

function isEnvelope(json: unknown): json is Handoff {
  return (
    isObject(json) &&
    json.format === 1 &&
    "value" in json &&
    Number.isSafeInteger(json.sequence) &&
    typeof json.producer === "string" &&
    typeof json.writtenAt === "string" &&
    !Number.isNaN(Date.parse(json.writtenAt))
  );
}

function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
