// The file store's stored format (docs/formats.md), and its one atomic step.
//
// An entry is an immutable file `<hash>.<from>.<to>.json`. The folder `<hash>` holds one empty file, the head, named
// `<from>.<to>` after the current entry. Renaming or removing the head succeeds for one writer only, and a name never
// comes back, so it is a compare-and-swap that needs no lock: a writer may die or freeze anywhere and block nobody.
import { createHash, randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, rmdir, unlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { isObject } from "../core/arguments.ts";
import { hasCode, makeFolder, syncFolder, writeNewFile } from "../files/durable.ts";

export interface FileEntry {
  format: 1;
  key: string;
  revision: string;
  data: string;
  writtenAt: number;
  expiresAt: number | null;
}

export interface Current {
  head: string;
  entry: FileEntry;
}

export const SHARDS = Array.from({ length: 256 }, (_, index) => index.toString(16).padStart(2, "0"));
export const HASH = /^[0-9a-f]{64}$/;
const HEAD = /^(new|[0-9a-f]{24})\.[0-9a-f]{24}$/;
const NOT_EMPTY = ["ENOTEMPTY", "EEXIST"];

/** The files of one key. */
export class KeyFiles {
  private readonly shard: string;
  private readonly folder: string;

  constructor(root: string, hash: string) {
    this.shard = path.join(root, hash.slice(0, 2));
    this.folder = path.join(this.shard, hash);
  }

  static hash(key: string): string {
    return createHash("sha256").update(key).digest("hex");
  }

  async read(): Promise<Current | null> {
    for (let missing: string | undefined; ;) {
      const head = await this.readHead();
      if (head === null) return null;
      try {
        return { head, entry: parseEntry(this.entryFile(head), await readFile(this.entryFile(head), "utf8")) };
      } catch (error) {
        // A replaced entry is deleted, but then the head has moved on.
        if (!hasCode(error, "ENOENT") || missing === head) throw error;
        missing = head;
      }
    }
  }

  /** False when the key got a head meanwhile. */
  async create(entry: FileEntry): Promise<boolean> {
    const head = `new.${newName()}`;
    const staging = this.stagingFolder(head);
    await makeFolder(this.shard);
    await mkdir(staging);
    const created = await this.publish(head, entry, [...NOT_EMPTY, "ENOENT"], async () => {
      await writeFile(path.join(staging, head), "");
      await syncFolder(staging);
      await rename(staging, this.folder).catch((error: unknown) => {
        // Windows refuses to rename onto any folder.
        throw process.platform === "win32" && hasCode(error, "EPERM")
          ? Object.assign(error as Error, { code: "EEXIST" })
          : error;
      });
    }).finally(() => rm(staging, { recursive: true, force: true }).catch(() => {}));
    if (created) await syncFolder(this.shard);
    return created;
  }

  /** False when `old` is no longer the head. */
  async replace(old: string, entry: FileEntry): Promise<boolean> {
    const head = `${old.split(".")[1]}.${newName()}`;
    const move = (): Promise<void> => rename(path.join(this.folder, old), path.join(this.folder, head));
    if (!(await this.publish(head, entry, ["ENOENT"], move))) return false;
    await this.retire(old);
    return true;
  }

  /** False when `old` is no longer the head. */
  async remove(old: string): Promise<boolean> {
    try {
      await unlink(path.join(this.folder, old));
    } catch (error) {
      if (hasCode(error, "ENOENT")) return false;
      throw error;
    }
    await this.retire(old);
    await rmdir(this.folder).catch(() => {});
    return true;
  }

  /** Deletes what a dead writer left under the name `head`, unless a live one could still make it the head. */
  async removeLeftover(head: string): Promise<void> {
    if (!HEAD.test(head)) return;
    const [from] = head.split(".");
    if (from === "new") {
      // Moved away first: emptying it in place would let a waking writer publish a folder with no head.
      const discarded = `${this.folder}.${head}.discarded`;
      await rename(this.stagingFolder(head), discarded).catch((error: unknown) => {
        if (!hasCode(error, "ENOENT")) throw error;
      });
      await rm(discarded, { recursive: true, force: true });
    }
    const current = await this.readHead();
    if (current !== head && current?.split(".")[1] !== from) await rm(this.entryFile(head), { force: true });
  }

  /** Makes the entry durable, then lets `commit` point the head at it. */
  private async publish(
    head: string,
    entry: FileEntry,
    lostCodes: string[],
    commit: () => Promise<void>,
  ): Promise<boolean> {
    await writeNewFile(this.entryFile(head), JSON.stringify(entry));
    await syncFolder(this.shard);
    try {
      await commit();
      return true;
    } catch (error) {
      if (!hasCode(error, ...lostCodes)) throw error;
      await rm(this.entryFile(head), { force: true });
      return false;
    }
  }

  /** The old entry goes only once the head's move is on disk. */
  private async retire(old: string): Promise<void> {
    await syncFolder(this.folder).catch((error: unknown) => {
      if (!hasCode(error, "ENOENT")) throw error;
      return syncFolder(this.shard);
    });
    await unlink(this.entryFile(old)).catch(() => {});
  }

  private async readHead(): Promise<string | null> {
    // A listing taken during a rename may show both names or neither, so an odd one is taken again.
    for (let tries = 0; tries < 100; tries++) {
      try {
        const [head, ...others] = (await readdir(this.folder)).filter((name) => HEAD.test(name));
        if (head !== undefined && others.length === 0) return head;
        // This succeeds only if the folder really is empty.
        await rmdir(this.folder);
        return null;
      } catch (error) {
        if (hasCode(error, "ENOENT")) return null;
        if (!hasCode(error, ...NOT_EMPTY)) throw error;
      }
    }
    throw new Error(`The folder ${this.folder} is damaged: it should hold one empty file`);
  }

  private entryFile(head: string): string {
    return `${this.folder}.${head}.json`;
  }

  private stagingFolder(head: string): string {
    return `${this.folder}.${head}.staging`;
  }
}

export async function namesIn(root: string, shard: string): Promise<string[]> {
  try {
    return await readdir(path.join(root, shard));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return [];
    throw error;
  }
}

function newName(): string {
  return randomBytes(12).toString("hex");
}

export function parseEntry(file: string, text: string): FileEntry {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    throw new Error(`The file ${file} is damaged`, { cause });
  }
  const valid =
    isObject(json) &&
    json.format === 1 &&
    [json.key, json.revision, json.data].every((field) => typeof field === "string") &&
    typeof json.writtenAt === "number" &&
    (json.expiresAt === null || typeof json.expiresAt === "number");
  if (!valid) throw new Error(`The file ${file} is damaged, or was written by a newer surefoot-runtime`);
  return json as FileEntry;
}
