import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { createTwoFilesPatch } from "diff";
import type { Sample } from "../../samples/test/sample.ts";
import { root, sourceOf } from "./samples.ts";

export interface Repair {
  /** Each command, and what it printed. */
  transcript: string;
  diff: string;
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

/** Runs the real commands on a copy of a sample. */
export function repair(name: string, { needsStore, flags = ["--unsafe"] }: Sample, copy: string): Repair {
  // A package of its own, since `init` installs into the nearest one.
  if (needsStore) writeFileSync(path.join(copy, "package.json"), '{ "private": true, "type": "module" }\n');
  const commands = [...(needsStore ? [["init", "--yes", "--store", "file"]] : []), ["fix", ...flags]];
  const transcript = commands.map((args) => run(args, copy)).join("\n\n");
  const diff = readdirSync(sourceOf(name))
    .map((file) => diffOf(name, copy, file))
    .join("");
  return { transcript, diff };
}

function run(args: string[], cwd: string): string {
  // The install must not take the checkout, whose `npm run` started this, for its project.
  const own = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
  );
  const env = { ...Object.fromEntries(own), npm_config_offline: "true", npm_config_audit: "false" };
  const cli = path.join(root, "dist", "cli.js");
  const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...args], { cwd, env, encoding: "utf8" });
  const said = `$ surefoot ${args.join(" ")}\n${stripVTControlCharacters(stdout + stderr).trim()}`;
  if (status !== 0 && status !== 1) throw new Error(said);
  return said;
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
