// The steps of write-file-atomic.ts and durable.ts, for callers that cannot await.
import fs from "node:fs";
import path from "node:path";
import { hasCode, toPath } from "./durable.ts";
import {
  mayRenameAgain,
  temporaryBeside,
  writeSettings,
  type Encoding,
  type WriteFileOptions,
} from "./write-file-atomic.ts";

const RENAME_PAUSE_MS = 50;

/** Like `writeFileSync`, but a reader sees the old content or the new, even if the writer or the machine dies. */
export function writeFileAtomicSync(
  file: string | URL,
  data: string | Uint8Array,
  options?: WriteFileOptions | Encoding | null,
): void {
  const named = toPath("The file", file);
  const { encoding, mode } = writeSettings(data, options);
  const target = followLinks(named);
  const like = fs.statSync(target, { throwIfNoEntry: false });
  if (like && !like.isFile()) throw new TypeError(`${named} is not a regular file, so it was not replaced.`);
  const temporary = temporaryBeside(target);
  try {
    withOpen(temporary, "wx", like ? 0o600 : mode, (handle) => {
      fs.writeFileSync(handle, data, { encoding: encoding ?? "utf8" });
      if (like) {
        whereSupported(() => fs.fchownSync(handle, like.uid, like.gid));
        whereSupported(() => fs.fchmodSync(handle, like.mode & 0o7777));
      }
      fs.fsyncSync(handle);
    });
    renamePatiently(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
  if (process.platform === "win32") return;
  withOpen(path.dirname(target), "r", undefined, (folder) => whereSupported(() => fs.fsyncSync(folder)));
}

function withOpen(file: string, flags: string, mode: number | undefined, use: (handle: number) => void): void {
  const handle = fs.openSync(file, flags, mode);
  try {
    use(handle);
  } finally {
    fs.closeSync(handle);
  }
}

function whereSupported(step: () => void): void {
  try {
    step();
  } catch (error) {
    if (!hasCode(error, "EPERM", "EINVAL", "ENOSYS", "ENOTSUP")) throw error;
  }
}

function followLinks(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
    const folder = fs.realpathSync.native(path.dirname(file));
    const isLink = fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? followLinks(path.resolve(folder, fs.readlinkSync(file))) : file;
  }
}

function renamePatiently(from: string, to: string): void {
  for (let tries = 1; ; tries++) {
    try {
      return fs.renameSync(from, to);
    } catch (error) {
      if (!mayRenameAgain(error, tries)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE_MS);
    }
  }
}
