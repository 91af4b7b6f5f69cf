// File operations that are on disk when they return.
import { mkdir, open, rm } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { checkText, isObject } from "../core/arguments.ts";

/** An absolute path, which a later change of the working directory does not move. */
export function toPath(name: string, location: string | URL): string {
  if (location instanceof URL) return fileURLToPath(location);
  checkText(name, location);
  return path.resolve(location);
}

export function hasCode(error: unknown, ...codes: (string | undefined)[]): boolean {
  return isObject(error) && codes.includes(error.code as string | undefined);
}

export interface NewFileOptions {
  encoding?: BufferEncoding | null | undefined;
  /** Reduced by the umask, as for any new file. */
  mode?: number | undefined;
  /** Permissions and owner to copy exactly. It is an error if that is not allowed. */
  like?: { mode: number; uid: number; gid: number } | undefined;
}

/** Writes a file that must not exist yet, and leaves nothing behind on failure. */
export async function writeNewFile(
  file: string,
  data: string | Uint8Array,
  options: NewFileOptions = {},
): Promise<void> {
  const { encoding, mode, like } = options;
  const handle = await open(file, "wx", like ? 0o600 : mode);
  try {
    try {
      await handle.writeFile(data, { encoding: encoding ?? "utf8" });
      if (like) {
        // Asked only where they differ, since some disks have no owners or permissions.
        const made = await handle.stat();
        if (made.uid !== like.uid || made.gid !== like.gid) await handle.chown(like.uid, like.gid);
        if (made.mode !== like.mode) await handle.chmod(like.mode & 0o7777);
      }
      await handle.sync();
    } finally {
      await handle.close();
    }
  } catch (error) {
    await rm(file, { force: true }).catch(() => {});
    throw error;
  }
}

/** Puts a folder's list of names on disk. Windows and some file systems cannot be asked to. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(folder, "r");
  try {
    await handle.sync();
  } catch (error) {
    if (!hasCode(error, "EINVAL", "ENOTSUP")) throw error;
  } finally {
    await handle.close();
  }
}

export async function makeFolder(folder: string): Promise<void> {
  const first = await mkdir(folder, { recursive: true });
  if (first === undefined || process.platform === "win32") return;
  for (let made = folder; made.length >= first.length; made = path.dirname(made)) await syncFolder(path.dirname(made));
}
