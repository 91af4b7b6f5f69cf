import assert from "node:assert/strict";
import { join } from "node:path";
import ts from "typescript";
import { assertHolds, fixed } from "./samples.ts";

const STRICTEST = {
  strict: true,
  noUnusedLocals: true,
  noUnusedParameters: true,
  skipLibCheck: true,
  noEmit: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
  types: ["node"],
};

/**
 * Collects programs while a suite runs, and compiles them together at its end, as if they lay in `folder`.
 * One compilation for all is what keeps the real SDK types affordable.
 */
export function compiler(folder) {
  const sources = new Map();
  return {
    add(text) {
      sources.set(join(folder, `sample-${sources.size}.ts`).replaceAll("\\", "/"), text);
    },
    assertAllCompile() {
      assert.notEqual(sources.size, 0);
      const host = ts.createCompilerHost(STRICTEST);
      const { readFile, fileExists } = host;
      host.readFile = (path) => sources.get(path) ?? readFile(path);
      host.fileExists = (path) => sources.has(path) || fileExists(path);
      const program = ts.createProgram([...sources.keys()], STRICTEST, host);
      const errors = [...sources.keys()].flatMap((path) => {
        const file = program.getSourceFile(path);
        const found = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
        return found.length > 0 ? `${ts.formatDiagnostics(found, host)}${file.text}` : [];
      });
      assert.ok(errors.length === 0, errors.join("\n"));
    },
  };
}

/** A `fix` that checks the result for the given parts, and keeps it for compiling. */
export function fixer(folder, rule, preset = undefined) {
  const programs = compiler(folder);
  function fix(sample, ...parts) {
    const result = fixed(sample, { rule, preset });
    assertHolds(result.text, ...parts);
    programs.add(result.text);
    return result;
  }
  return { fix, programs };
}
