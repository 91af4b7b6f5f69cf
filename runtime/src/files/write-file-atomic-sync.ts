// The steps of write-file-atomic.ts and durable.ts, for callers that cannot await.
import fs from "node:fs";
import path from "node:path";
import { hasCode, toPath } from "./durable.ts";
import { cannotReplace, renameWouldBreak } from "./in-place.ts";
import {
  mayRenameAgain,
  temporaryBeside,
  unlessUnsyncable,
  writeSettings,
  type Encoding,
  type WriteFileOptions,
} from "./write-file-atomic.ts";

const RENAME_PAUSE_MS = 50;

/** `writeFileAtomic`, in place of `writeFileSync`. */
export function writeFileAtomicSync(
  file: string | URL,
  data: string | Uint8Array,
  options?: WriteFileOptions | Encoding | null,
): void {
  const named = toPath("The file", file);
  const { encoding, mode } = writeSettings(data, options);
  const write = (handle: number): void => fs.writeFileSync(handle, data, { encoding: encoding ?? "utf8" });
  const writeInPlace = (): void =>
    withOpen(named, "w", mode, (handle) => {
      write(handle);
      whereSyncable(() => fs.fsyncSync(handle));
    });

  const like = fs.statSync(named, { throwIfNoEntry: false });
  if (renameWouldBreak(named, like)) return writeInPlace();
  if (like) fs.closeSync(fs.openSync(named, fs.constants.O_WRONLY));
  const target = followLinks(named);
  const temporary = temporaryBeside(target);
  try {
    withOpen(temporary, "wx", like ? 0o600 : mode, (handle) => {
      write(handle);
      if (like) {
        const made = fs.fstatSync(handle);
        if (made.uid !== like.uid || made.gid !== like.gid) fs.fchownSync(handle, like.uid, like.gid);
        if (made.mode !== like.mode) fs.fchmodSync(handle, like.mode & 0o7777);
      }
      fs.fsyncSync(handle);
    });
    renamePatiently(temporary, target);
  } catch (error) {
    if (fs.existsSync(temporary)) fs.rmSync(temporary, { force: true });
    if (!cannotReplace(error)) throw error;
    return writeInPlace();
  }
  if (process.platform !== "win32") whereSyncable(() => withOpen(path.dirname(target), "r", undefined, fs.fsyncSync));
}

function withOpen(file: string, flags: string, mode: number | undefined, use: (handle: number) => void): void {
  const handle = fs.openSync(file, flags, mode);
  try {
    use(handle);
  } finally {
    fs.closeSync(handle);
  }
}

function whereSyncable(step: () => void): void {
  try {
    step();
  } catch (error) {
    unlessUnsyncable(error);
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
