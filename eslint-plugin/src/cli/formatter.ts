// Leaves the project's formatter as content as it was.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseSource } from "../project/parse.ts";
import { findUp } from "../project/paths.ts";
import { withoutBom } from "../project/read.ts";

export interface Unformatted {
  readonly path: string;
  /** It must have been clean. Absent for a new file. */
  readonly before?: string;
  readonly after: string;
}

export interface Formatted {
  /** By path, for the files that were clean. */
  readonly texts: ReadonlyMap<string, string>;
  /** A sentence for each formatter that broke down. */
  readonly troubles: readonly string[];
}

interface Answer {
  readonly texts: readonly (readonly [path: string, text: string])[];
  readonly hasFailed: boolean;
}

const TIMEOUT_MS = 15_000;
const TIMEOUT_PER_FILE_MS = 1000;

/** The first of these that finds a file clean formats it. */
const FORMATTERS = [
  { name: "Biome", entry: "@biomejs/biome/bin/biome", run: runBiome },
  { name: "Prettier", entry: "prettier", run: runPrettier },
];

export function formatAsBefore(files: readonly Unformatted[]): Formatted {
  const texts = new Map<string, string>();
  const troubles = new Set<string>();
  for (const { name, entry, run } of FORMATTERS) {
    const byProgram = new Map<string, Unformatted[]>();
    for (const file of files.filter(({ path }) => !texts.has(path))) {
      const program = locate(entry, file.path);
      if (program) byProgram.set(program, [...(byProgram.get(program) ?? []), file]);
    }
    for (const [program, group] of byProgram) {
      const answer = run(program, group);
      const sound = answer.texts.filter(
        ([path, text]) => text.trim() !== "" && parseSource(path, withoutBom(text)).file,
      );
      for (const [path, text] of sound) texts.set(path, text);
      if (answer.hasFailed || sound.length < answer.texts.length)
        troubles.add(`${name} failed or did not answer, so run it on the changed files yourself.`);
    }
  }
  return { texts, troubles: [...troubles] };
}

/** Only in the project: Node would also look in the user's own folders. */
function locate(entry: string, from: string): string | undefined {
  const name = entry.split("/").slice(0, entry.startsWith("@") ? 2 : 1);
  if (!process.versions.pnp && !findUp(dirname(from), [join("node_modules", ...name)])) return undefined;
  try {
    return createRequire(from).resolve(entry);
  } catch {
    return undefined;
  }
}

function node(
  args: readonly string[],
  input: string,
  timeout: number,
  cwd?: string,
): { output: string; status: number | null } {
  const options = { input, timeout, cwd, killSignal: "SIGKILL", encoding: "utf8", maxBuffer: 2 ** 29 } as const;
  const { stdout, status } = spawnSync(process.execPath, args, options);
  return { output: stdout ?? "", status };
}

// One process for all files, as Prettier is slow to start. Each answer is a line, so those before a hang are kept.
const PRETTIER_SCRIPT = `
import { readFileSync } from "node:fs";
const loaded = await import(process.argv[1]);
const prettier = loaded.default ?? loaded;
let status = 0;
for (const { path, before, after, ignorePath } of JSON.parse(readFileSync(0, "utf8"))) {
  try {
    if ((await prettier.getFileInfo(path, { ignorePath })).ignored) continue;
    const options = { ...(await prettier.resolveConfig(path, { editorconfig: true })), filepath: path };
    if (before !== undefined && !(await prettier.check(before, options))) continue;
    const line = "\\nformatted " + JSON.stringify([path, await prettier.format(after, options)]) + "\\n";
    await new Promise((resolve) => process.stdout.write(line, resolve));
  } catch {
    status = 1;
  }
}
process.exit(status);`;

function runPrettier(program: string, files: readonly Unformatted[]): Answer {
  const input = JSON.stringify(
    files.map((file) => ({ ...file, ignorePath: findUp(dirname(file.path), [".prettierignore"]) })),
  );
  const args = ["--input-type=module", "--eval", PRETTIER_SCRIPT, pathToFileURL(program).href];
  const { output, status } = node(args, input, TIMEOUT_MS + files.length * TIMEOUT_PER_FILE_MS);
  // A plugin may print too, and the last line may be cut off.
  const lines = output
    .split("\n")
    .slice(0, -1)
    .filter((line) => line.startsWith("formatted ["));
  return {
    texts: lines.map((line) => JSON.parse(line.slice("formatted ".length)) as [string, string]),
    hasFailed: status !== 0,
  };
}

/** Biome also sorts imports, unless the file's were not in its order. */
const BIOME_COMMANDS = [["check", "--write", "--linter-enabled=false"], ["format"]];

function runBiome(program: string, files: readonly Unformatted[]): Answer {
  const texts: [string, string][] = [];
  let hasFailed = false;
  for (const { path, before, after } of files) {
    const config = findUp(dirname(path), ["biome.json", "biome.jsonc"]);
    const run = (command: readonly string[], text: string): ReturnType<typeof node> =>
      node([program, ...command, `--stdin-file-path=${path}`], text, TIMEOUT_MS, dirname(config ?? path));
    for (const command of BIOME_COMMANDS) {
      // With its formatter off, it gives a text back as it is. The blank lines tell that from a clean one.
      const padded = `${before ?? after}\n\n`;
      const old = run(command, padded);
      const isClean = old.status === 0 && (before === undefined ? old.output !== padded : old.output === before);
      const { output, status } = isClean ? run(command, after) : old;
      // Each further file would wait as long.
      if (status === null) return { texts, hasFailed: true };
      if (status === 0 && isClean) {
        texts.push([path, output]);
        break;
      }
      hasFailed ||= status !== 0 && command === BIOME_COMMANDS.at(-1);
    }
  }
  return { texts, hasFailed };
}
