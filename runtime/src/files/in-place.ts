// When a file must be written where it is, as `writeFile` does, and not be replaced by a rename.
import type { Stats } from "node:fs";
import { hasCode } from "./durable.ts";

/** These name an open descriptor or a setting of the kernel, even where they look like a regular file. */
const NOT_STORED = /^\/(dev\/(std(in|out|err)$|fd\/)|proc\/|sys\/)/;

/** A rename would part a file from its other names, and put a plain file in the place of a pipe or device. */
export function renameWouldBreak(file: string, stats: Stats | undefined): boolean {
  return NOT_STORED.test(file) || (stats !== undefined && (!stats.isFile() || stats.nlink > 1));
}

/**
 * The file is a mount point, its folder may not be written, or its owner or mode cannot be given to a new file.
 * Not a full disk: writing in place would then destroy the old content.
 */
export function cannotReplace(error: unknown): boolean {
  return hasCode(error, "EBUSY", "EXDEV", "EACCES", "EPERM", "EROFS", "EINVAL", "ENOSYS", "ENOTSUP");
}
