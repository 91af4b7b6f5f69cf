import { dirname, join } from "node:path";
import { CodeActionKind, type CodeAction, type CodeActionParams } from "vscode-languageserver";
import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import { createManifests } from "../project/manifests.ts";
import { findUp } from "../project/paths.ts";
import type { OpenDocument } from "./document.ts";
import { INSTALL_RUNTIME } from "./protocol.ts";

// By the text, so that it works in a file that does not parse, or that is not checked.
const IMPORT = new RegExp(String.raw`\b(from|import|require)[\s(]*["']${RUNTIME_PACKAGE}[/"']`);

export function lacksRuntime(path: string): boolean {
  if (findUp(dirname(path), [join("node_modules", RUNTIME_PACKAGE, "package.json")])) return false;
  // Yarn's Plug'n'Play keeps no node_modules.
  return !findUp(dirname(path), [".pnp.cjs"]) || createManifests().dependencyOn(path, RUNTIME_PACKAGE).is === "missing";
}

/** For a line that imports the runtime in vain. It also answers TypeScript's own error there. */
export function installActions(document: OpenDocument, { range, context }: CodeActionParams): CodeAction[] {
  const [start, end] = [range.start.line, range.end.line + 1].map((line) => document.offsetAt({ line, character: 0 }));
  if (!IMPORT.test(document.text.slice(start, end)) || !lacksRuntime(document.path)) return [];
  const title = `Install ${RUNTIME_PACKAGE}`;
  return [
    {
      title,
      kind: CodeActionKind.QuickFix,
      isPreferred: true,
      diagnostics: context.diagnostics.filter(({ message }) => String(message).includes(RUNTIME_PACKAGE)),
      command: { title, command: INSTALL_RUNTIME, arguments: [document.uri] },
    },
  ];
}
