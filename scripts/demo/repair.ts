import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { createTwoFilesPatch } from "diff";
import type { Sample } from "../../samples/test/sample.ts";
import { root, sourceOf } from "./samples.ts";

export interface Repair {
  command: string;
  /** What the command printed. */
  output: string;
  /** The command's own changes. */
  diff: string;
  /** The line that was added after it, because its message asked for one. */
  setUp: Sample["setUp"];
}

/** A temporary project that has this checkout's packages. */
export function makeWorkspace(): string {
  const workspace = realpathSync(mkdtempSync(path.join(tmpdir(), "surefoot-demo-")));
  const manifest = { private: true, type: "module", dependencies: { "surefoot-runtime": "*" } };
  writeFileSync(path.join(workspace, "package.json"), JSON.stringify(manifest));
  symlinkSync(path.join(root, "node_modules"), path.join(workspace, "node_modules"), "junction");
  return workspace;
}

export function copySample(name: string, workspace: string, label: string): string {
  const copy = path.join(workspace, label, name);
  cpSync(sourceOf(name), copy, { recursive: true });
  return copy;
}

/** Runs the real command on a copy of a sample. */
export function repair(name: string, { preset, setUp }: Sample, copy: string): Repair {
  const args = ["fix", "--unsafe", ...(preset ? ["--preset", preset] : [])];
  const cli = path.join(root, "dist", "cli.js");
  const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...args], { cwd: copy, encoding: "utf8" });
  const command = `surefoot ${args.join(" ")}`;
  const output = stripVTControlCharacters(stdout + stderr).trim();
  if (status !== 0 && status !== 1) throw new Error(`${command} failed:\n${output}`);

  const diff = readdirSync(copy)
    .map((file) => diffOf(name, copy, file))
    .join("");
  const isAskedFor = setUp !== undefined && output.replace(/\s+/g, " ").includes(setUp.askedFor);
  if (isAskedFor) {
    const file = path.join(copy, setUp.file);
    const code = readFileSync(file, "utf8");
    const completed = setUp.replaces ? code.replace(setUp.replaces, () => setUp.line) : `${code}\n${setUp.line}\n`;
    writeFileSync(file, `${setUp.imports.join("\n")}\n${completed}`);
  }
  return { command, output, diff, setUp: isAskedFor ? setUp : undefined };
}

function diffOf(name: string, copy: string, file: string): string {
  const [before, after] = [
    readFileSync(path.join(sourceOf(name), file), "utf8"),
    readFileSync(path.join(copy, file), "utf8"),
  ];
  if (before === after) return "";
  const shown = `samples/${name}/src/${file}`;
  return createTwoFilesPatch(shown, shown, before, after, undefined, undefined, { context: 2 }).replace(
    /^(Index: .*|=+)\n/gm,
    "",
  );
}
