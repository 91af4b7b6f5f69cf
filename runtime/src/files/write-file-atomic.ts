import { randomBytes } from "node:crypto";
import { constants, open, readlink, realpath, rename, rm, stat } from "node:fs/promises";
import path from "node:path";
import { check, isObject } from "../core/arguments.ts";
import { backoff } from "../core/timing.ts";
import { hasCode, syncFolder, toPath, writeNewFile } from "./durable.ts";
import { inCallOrder } from "./in-call-order.ts";
import { cannotReplace, renameWouldBreak } from "./in-place.ts";

export type Encoding =
  | "utf8"
  | "utf-8"
  | "utf16le"
  | "utf-16le"
  | "ucs2"
  | "ucs-2"
  | "ascii"
  | "latin1"
  | "binary"
  | "base64"
  | "base64url"
  | "hex";

export interface WriteFileOptions {
  encoding?: Encoding | null | undefined;
  /** For a new file. One that exists keeps its permissions and its owner. */
  mode?: number | undefined;
}

const WINDOWS_RENAME_TRIES = 15;

/**
 * Like `writeFile`, but a reader sees the old content or the new, even if the writer or the machine dies.
 * A file that a rename cannot replace, such as a mounted one, is written in place and has no such promise.
 */
export async function writeFileAtomic(
  file: string | URL,
  data: string | Uint8Array,
  options?: WriteFileOptions | Encoding | null,
): Promise<void> {
  const target = toPath("The file", file);
  const settings = writeSettings(data, options);
  return inCallOrder(target, () => replaceFile(target, data, settings));
}

export function writeSettings(
  data: unknown,
  options: WriteFileOptions | Encoding | null | undefined,
): WriteFileOptions {
  check(typeof data === "string" || ArrayBuffer.isView(data), "data", "a string or bytes", data);
  const settings = typeof options === "string" ? { encoding: options } : (options ?? {});
  if (isObject(settings) && "flag" in settings && settings.flag !== "w" && settings.flag !== undefined) {
    throw new TypeError("writeFileAtomic always replaces the whole file, so it takes no flag.");
  }
  return settings;
}

export function temporaryBeside(target: string): string {
  return path.join(path.dirname(target), `.surefoot-${randomBytes(12).toString("hex")}.tmp`);
}

/** Windows refuses to replace a file while a reader has it open. */
export function mayRenameAgain(error: unknown, tries: number): boolean {
  return process.platform === "win32" && hasCode(error, "EPERM", "EACCES", "EBUSY") && tries < WINDOWS_RENAME_TRIES;
}

export async function replaceFile(
  file: string,
  data: string | Uint8Array,
  options: WriteFileOptions = {},
): Promise<void> {
  const like = await stat(file).catch((error: unknown) => {
    if (!hasCode(error, "ENOENT")) throw error;
    return undefined;
  });
  if (renameWouldBreak(file, like)) return writeInPlace(file, data, options);
  // A rename asks only for the folder's permission, and would replace a read-only file.
  if (like) await (await open(file, constants.O_WRONLY)).close();
  const target = await followLinks(file);
  const temporary = temporaryBeside(target);
  try {
    await writeNewFile(temporary, data, { encoding: options.encoding, mode: options.mode, like });
    await renamePatiently(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    if (!cannotReplace(error)) throw error;
    return writeInPlace(file, data, options);
  }
  await syncFolder(path.dirname(target)).catch(unlessUnsyncable);
}

async function writeInPlace(file: string, data: string | Uint8Array, options: WriteFileOptions): Promise<void> {
  const handle = await open(file, "w", options.mode);
  try {
    await handle.writeFile(data, { encoding: options.encoding ?? "utf8" });
    await handle.sync().catch(unlessUnsyncable);
  } finally {
    await handle.close();
  }
}

/** Pipes, devices, some disks and a folder that may not be read cannot be synced. The write itself has worked. */
export function unlessUnsyncable(error: unknown): void {
  if (!hasCode(error, "EINVAL", "ENOSYS", "ENOTSUP", "EROFS", "EACCES", "EPERM")) throw error;
}

/** A rename would replace a symbolic link itself, and not the file that it names, which may not exist yet. */
async function followLinks(file: string): Promise<string> {
  try {
    return await realpath(file);
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
    const folder = await realpath(path.dirname(file));
    const link = await readlink(file).catch(() => undefined);
    return link === undefined ? file : followLinks(path.resolve(folder, link));
  }
}

async function renamePatiently(from: string, to: string): Promise<void> {
  const pause = backoff(200);
  for (let tries = 1; ; tries++) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!mayRenameAgain(error, tries)) throw error;
      await pause();
    }
  }
}
