import { isUtf8 } from "node:buffer";
import { closeSync, constants, fstatSync, openSync, readFileSync, readSync } from "node:fs";

export const MAX_FILE_BYTES = 8 * 2 ** 20;
export const TOO_LARGE = `The file is larger than ${MAX_FILE_BYTES / 2 ** 20} MB, which is too large to check.`;

const ENCODINGS = {
  "utf-8": "UTF-8",
  "utf-16le": "UTF-16",
  "utf-16be": "UTF-16",
  // Only names, strings and comments can differ between the legacy encodings, which is close enough for reading.
  latin1: "a legacy encoding such as Latin-1",
} as const;

type Label = keyof typeof ENCODINGS;
export type Encoding = (typeof ENCODINGS)[Label];

const BY_BYTE_ORDER_MARK: Partial<Record<string, Label>> = { fffe: "utf-16le", feff: "utf-16be" };

/** `text` keeps its byte-order mark. `refused` is a sentence that says why there is no text. */
export type ReadResult =
  | { readonly text: string; readonly encoding: Encoding; readonly refused?: undefined }
  | { readonly text?: undefined; readonly encoding?: undefined; readonly refused: string };

export const readSource = (path: string): ReadResult => readText(path, MAX_FILE_BYTES);

/** Never throws. */
export function readText(path: string, maxBytes: number): ReadResult {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK); // Opening a named pipe would wait for ever.
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return { refused: "This is not a regular file." };
    if (stats.size > maxBytes) return { refused: TOO_LARGE };
    // One byte more than is expected shows whether that was all.
    const bytes = Buffer.allocUnsafe(stats.size + 1);
    const length = readSync(descriptor, bytes, 0, bytes.length, 0);
    return decode(length === stats.size ? bytes.subarray(0, length) : readFileSync(descriptor));
  } catch (error) {
    return { refused: `The file cannot be read (${(error as NodeJS.ErrnoException).code}).` };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function withoutBom(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

function decode(bytes: Buffer): ReadResult {
  const label = isUtf8(bytes) ? "utf-8" : (BY_BYTE_ORDER_MARK[bytes.toString("hex", 0, 2)] ?? "latin1");
  const text = label === "utf-8" ? bytes.toString() : new TextDecoder(label, { ignoreBOM: true }).decode(bytes);
  // Any bytes pass for Latin-1. Elsewhere, a string may hold a zero.
  return (label === "latin1" ? text : text.slice(0, 2)).includes("\0")
    ? { refused: "The file is binary, or UTF-16 without a byte-order mark. Save it as UTF-8." }
    : { text, encoding: ENCODINGS[label] };
}
