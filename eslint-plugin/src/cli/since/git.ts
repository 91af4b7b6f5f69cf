import { spawnSync } from "node:child_process";
import { realPath } from "../../project/paths.ts";
import { UsageError } from "../exit.ts";

// Only commands that read: `git diff` and `git status` may rewrite the index, and a checkout runs filters and hooks.

function run(cwd: string, args: readonly string[], input?: string): { output?: Buffer; complaint: string } {
  const { error, status, stdout, stderr } = spawnSync("git", args, { cwd, input, maxBuffer: Infinity });
  if (error && status === null) throw new UsageError(`--since needs git, which could not be run (${error.message}).`);
  return { output: status === 0 ? stdout : undefined, complaint: stderr.toString().trim().split("\n")[0] ?? "" };
}

function git(cwd: string, args: readonly string[], input?: string): Buffer {
  const { output, complaint } = run(cwd, args, input);
  if (!output) throw new UsageError(`--since cannot read the repository at ${cwd}: ${complaint}`);
  return output;
}

const lineOf = (output: Buffer): string => output.toString().replace(/\r?\n$/, "");
const recordsOf = (output: Buffer): string[] => output.toString().split("\0").slice(0, -1);

export const rootAround = (folder: string): string => realPath(lineOf(git(folder, ["rev-parse", "--show-toplevel"])));

export function commitNamed(root: string, ref: string): string | undefined {
  const { output } = run(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  return output && lineOf(output);
}

/** The last commit that HEAD shares with `ref`, so that what others have added to `ref` since does not count. */
export function forkPoint(root: string, ref: string): string {
  const advice = "In CI, fetch the whole history: `fetch-depth: 0`.";
  const commit = commitNamed(root, ref);
  if (!commit) throw new UsageError(`--since: git knows no commit "${ref}". ${advice}`);
  const { output } = run(root, ["merge-base", commit, "HEAD"]);
  if (!output) throw new UsageError(`--since: "${ref}" and HEAD have no commit in common. ${advice}`);
  return lineOf(output);
}

export interface TreeEntry {
  readonly kind: "file" | "link" | "submodule";
  readonly object: string;
  /** From the root, with forward slashes. */
  readonly name: string;
}

const KINDS: Partial<Record<string, TreeEntry["kind"]>> = { "120000": "link", "160000": "submodule" };

export const entriesOf = (root: string, commit: string): TreeEntry[] =>
  recordsOf(git(root, ["ls-tree", "-r", "-z", "--full-tree", commit])).map((record) => {
    const tab = record.indexOf("\t");
    const [mode = "", , object = ""] = record.slice(0, tab).split(" ");
    return { kind: KINDS[mode] ?? "file", object, name: record.slice(tab + 1) };
  });

export function contentsOf(root: string, entries: readonly TreeEntry[]): Buffer[] {
  const output = git(root, ["cat-file", "--batch"], entries.map(({ object }) => `${object}\n`).join(""));
  let at = 0;
  return entries.map(({ name }) => {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start).split(" ")[2]);
    if (Number.isNaN(size)) throw new UsageError(`--since: the repository lacks the earlier text of ${name}.`);
    at = start + size + 1;
    return output.subarray(start, start + size);
  });
}

/** What lies in the work tree and is ignored. A folder's name ends in a slash. */
export const ignoredIn = (root: string): string[] =>
  recordsOf(git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]));
