// The only door to the native parser: a build for every platform replaces this file with one that loads WebAssembly.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { parseSync, rawTransferSupported, type ParseResult, type ParserOptions } from "oxc-parser";
import { mayNestDeeply } from "./nesting.ts";

export type OxcResult = Pick<ParseResult, "program" | "comments" | "errors">;

const MAX_TREE_DEPTH = 1000;
const PROBE_TIMEOUT_MS = 15_000;

const PROBE = `
  const [parser, path, options] = process.argv.slice(1);
  let level = [require(parser).parseSync(path, require("fs").readFileSync(0, "utf8"), JSON.parse(options)).program];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > ${MAX_TREE_DEPTH}) process.exit(9);
    const next = [];
    for (const node of level) for (const key in node) {
      const value = node[key];
      if (Array.isArray(value)) for (const child of value) next.push(child);
      else if (value && typeof value === "object") next.push(value);
    }
    level = next;
  }`;

let rawTransfer = rawTransferSupported();

/** Throws a RangeError when the code is nested too deeply. */
export function parseWithOxc(path: string, text: string, options: ParserOptions): OxcResult {
  if (mayNestDeeply(text)) probe(path, text, options);
  if (rawTransfer) {
    try {
      return parseSync(path, text, { ...options, rawTransfer });
    } catch (error) {
      if (error instanceof RangeError && /call stack/.test(error.message)) throw error;
      rawTransfer = false; // It reserves gigabytes of address space, which some machines refuse.
    }
  }
  return parseSync(path, text, options);
}

/** A stack overflow in native code cannot be caught, so another process takes the risk first. */
function probe(path: string, text: string, options: ParserOptions): void {
  const parser = createRequire(import.meta.url).resolve("oxc-parser");
  const probeOptions = JSON.stringify({ ...options, preserveParens: true });
  const run = spawnSync(process.execPath, ["--eval", PROBE, "--", parser, path, probeOptions], {
    input: text,
    stdio: ["pipe", "ignore", "pipe"],
    timeout: PROBE_TIMEOUT_MS,
    env: { ...process.env, NODE_OPTIONS: "", ELECTRON_RUN_AS_NODE: "1" },
  });
  if (run.error) throw run.error;
  if (run.status === 1) throw new Error(run.stderr.toString().trim());
  if (run.status !== 0) throw new RangeError("nested too deeply");
}
