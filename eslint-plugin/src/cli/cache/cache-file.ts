import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import writeFileAtomic from "write-file-atomic";
import { packageRoot } from "../../package-info.ts";
import { finderOf, foldersUpFrom, pathBelow, realPath } from "../../project/paths.ts";
import type { RunOptions } from "../job.ts";
import type { Target } from "../targets.ts";
import { Records, type RecordsData } from "./records.ts";

/** There is one for each project and choice of options. Those written longest ago go. */
const MAX_FILES = 32;
const CHECKSUM_BYTES = 32;
const OUR_FILE = /^[\da-f]{32}\.bin/;

export interface CacheFile {
  /** Empty if the file is missing, damaged, another user's or another build's. */
  readonly earlier: RecordsData;
  /** Never throws. Of two runs at once, the later one's file stands, whole. */
  save(fresh: readonly RecordsData[]): void;
}

/** Undefined where there is no safe place for one. */
export function openCache(targets: readonly Target[], options: RunOptions): CacheFile | undefined {
  return quietly(() => {
    const folder = join(cacheHome(), "surefoot");
    if (liesInProject(folder, targets)) return undefined;
    const { preset, baseline, withReach = false, reportUnusedDisableDirectives = false } = options;
    const choices = [process.cwd(), preset, baseline, withReach, reportUnusedDisableDirectives];
    const path = join(folder, `${createHash("sha256").update(JSON.stringify(choices)).digest("hex").slice(0, 32)}.bin`);
    const build = buildDigest();
    const earlier = quietly(() => read(path, build)) ?? new Records();
    return {
      earlier,
      save(fresh) {
        if (fresh.every(({ entries }) => entries.size === 0)) return;
        const [all, checked] = [new Records(), new Set(targets.map(({ path }) => path))];
        for (const records of fresh) all.adopt(records);
        all.adopt(earlier, ({ path }) => checked.has(path) || existsSync(path));
        quietly(() => write(path, build, all.data));
      },
    };
  });
}

/** A run does without a cache that fails. */
function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function cacheHome(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return [XDG_CACHE_HOME, LOCALAPPDATA].find((path) => path && isAbsolute(path)) ?? join(homedir(), ".cache");
}

/** Whoever can add a file to the project could put a forged cache there, which would hide findings. */
function liesInProject(folder: string, targets: readonly Target[]): boolean {
  const existing = [...foldersUpFrom(folder)].find((one) => existsSync(one)) ?? folder;
  const spellings = [folder, join(realPath(existing), folder.slice(existing.length))];
  const starts = [
    ...new Set([process.cwd(), ...targets.flatMap(({ path, realPath }) => [path, realPath].map(dirname))]),
  ];
  const roots = new Set([...new Set(targets.map(({ looseRoot }) => looseRoot))].map(realPath));
  const [homes, repositoryOf] = [[homedir(), realPath(homedir())], finderOf([".git"])];
  // A home folder may have a repository or a package.json of its own, which the projects below it are no part of.
  const isRoot = (above: string): boolean =>
    homes.includes(above)
      ? existsSync(join(above, ".git")) && starts.some((start) => repositoryOf(start) === join(above, ".git"))
      : [".git", "package.json"].some((name) => existsSync(join(above, name))) &&
        starts.some((start) => pathBelow(above, start) !== undefined);
  return spellings.flatMap((one) => [...foldersUpFrom(one)]).some((above) => roots.has(above) || isRoot(above));
}

/** Not the version, which two builds can share. */
function buildDigest(): Buffer {
  const [dist, hash] = [join(packageRoot, "dist"), createHash("sha256")];
  for (const name of readdirSync(dist).sort()) if (name.endsWith(".js")) hash.update(readFileSync(join(dist, name)));
  const parser = createRequire(import.meta.url).resolve("oxc-parser/package.json");
  return hash.update(readFileSync(parser)).update(process.version).digest();
}

const checksumOf = (build: Buffer, body: Buffer): Buffer => createHash("sha256").update(build).update(body).digest();

function read(path: string, build: Buffer): RecordsData | undefined {
  const stats = statSync(path);
  if (!stats.isFile() || stats.uid !== (process.geteuid?.() ?? stats.uid)) return undefined;
  const bytes = readFileSync(path);
  const [checksum, body] = [bytes.subarray(0, CHECKSUM_BYTES), bytes.subarray(CHECKSUM_BYTES)];
  return checksum.equals(checksumOf(build, body)) ? (deserialize(body) as RecordsData) : undefined;
}

function write(path: string, build: Buffer, records: RecordsData): void {
  const [folder, body] = [dirname(path), serialize(records)];
  // It holds source text.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A home folder may be a repository.
  writeFileSync(join(folder, ".gitignore"), "*\n");
  writeFileAtomic.sync(path, Buffer.concat([checksumOf(build, body), body]), { mode: 0o600, fsync: false });
  const others = readdirSync(folder)
    .filter((name) => OUR_FILE.test(name) && name !== basename(path))
    .map((name) => ({ name, age: -statSync(join(folder, name)).mtimeMs }))
    .sort((a, b) => a.age - b.age);
  for (const { name } of others.slice(MAX_FILES - 1)) rmSync(join(folder, name), { force: true });
}
