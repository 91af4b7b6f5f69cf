import { accessSync, constants, rmSync, statSync, writeFileSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import { readSource } from "../project/read.ts";

const WRITE_BITS = 0o222;

/** A sentence that says why the file must not be replaced, if there is a reason. */
export function whyNotReplaceable(path: string): string | undefined {
  const { encoding, refused } = readSource(path);
  if (refused) return refused;
  if (encoding !== "UTF-8") return `The file is in ${encoding}. Save it as UTF-8 first.`;
  try {
    accessSync(path, constants.W_OK);
    // For root, access is always granted.
    if (statSync(path).mode & WRITE_BITS) return undefined;
  } catch {
    // Refused just below.
  }
  return "The file is read-only.";
}

/**
 * Replaces `before` by `after` in one step, keeping the file's mode, owner and links.
 * Returns a sentence that says why, if it did not.
 */
export function replaceFile(path: string, before: string, after: string): string | undefined {
  const obstacle = whyNotReplaceable(path);
  if (obstacle) return obstacle;
  try {
    if (readSource(path).text !== before) return "The file changed meanwhile. Run the command again.";
    const { nlink, mode } = statSync(path);
    if (nlink === 1) {
      writeFileAtomic.sync(path, after);
    } else {
      // A rename would cut the file off from its hard links, so it is written in place, with a copy until that is done.
      const copy = `${path}.${process.pid}.orig`;
      writeFileAtomic.sync(copy, before, { mode });
      writeFileSync(path, after, { flush: true });
      rmSync(copy);
    }
    return undefined;
  } catch (error) {
    return `The file cannot be written (${(error as NodeJS.ErrnoException).code}).`;
  }
}
