import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";

export const MAX_FILE_BYTES = 8 * 2 ** 20;

/** `text` keeps its byte-order mark. `refused` is a sentence that says why there is no text. */
export type ReadResult =
  { readonly text: string; readonly refused?: undefined } | { readonly text?: undefined; readonly refused: string };

/** Reads a UTF-8 file. Never throws. */
export function readSource(path: string): ReadResult {
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return { refused: "This is not a regular file." };
    if (stats.size > MAX_FILE_BYTES) {
      return { refused: `The file is larger than ${MAX_FILE_BYTES / 2 ** 20} MB, which is too large to check.` };
    }
    bytes = readFileSync(path);
  } catch (error) {
    return { refused: `The file cannot be read (${(error as NodeJS.ErrnoException).code}).` };
  }
  if (isUtf8(bytes) && !bytes.includes(0)) return { text: bytes.toString("utf8") };
  return { refused: "The file is not UTF-8 text." };
}
