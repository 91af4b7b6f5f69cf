import type { TSESTree } from "@typescript-eslint/utils";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  calleeName,
  contains,
  endOf,
  receiverOf,
  startOf,
  unwrap,
  variablesIn,
  type CallNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { refTo } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { holds } from "../../fixes/edit/callback.ts";
import { errorLoggerAt } from "../../fixes/edit/logger.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { endOfQuietLine, indentAt } from "../../fixes/edit/style.ts";
import { unsafeBecause, type Repair } from "../../fixes/fix.ts";
import { isInReach } from "../../fixes/edit/visible.ts";
import { needOwnCatch } from "./check-shape.ts";
import type { TrustedRead } from "./trusted-reads.ts";

/** A copy, and no rename: what does not parse may be another process's write that is still under way. */
export function setAside({ parse, source }: TrustedRead, clause: TSESTree.CatchClause): Repair {
  return attempt(parse.frame, (rewrite) => {
    const [path] = argumentsOf(source.node);
    need(path && source.frame.file === rewrite.file && contains(clause.parent.block, source.node), "broadCatch");
    needOwnCatch(rewrite, clause, source);
    const isUrl = resolve(refTo(path, source)).some((origin) => origin.kind === "global" && origin.name === "URL");
    need(!isUrl, "notAPath");
    const value = outsideOf(rewrite, clause.parent.block, path);
    const isPlain = value.type === "Identifier" || value.type === "MemberExpression";
    const name = isPlain ? rewrite.source(value) : rewrite.freshName("damaged", clause);
    const copy = fromFs(rewrite, "copyFileSync", source.node, clause);
    const { newline, indent, semicolon } = rewrite.style;
    const outer = newline + indentAt(rewrite.file.text, endOf(clause) - 1) + indent;
    const note = `\`\${${name}} cannot be read. A copy is kept as \${${name}}.damaged\``;
    const lines = [
      ...(isPlain ? [] : [`const ${name} = ${rewrite.source(value)}${semicolon}`]),
      "try {",
      `${indent}${copy}(${name}, \`\${${name}}.damaged\`)${semicolon}`,
      ...(clause.body.body.some(onlyLogs) ? [] : [`${indent}${errorLoggerAt(rewrite, clause)}(${note})${semicolon}`]),
      "} catch {",
      `${indent}// There is no file to keep.`,
      "}",
    ];
    startBlock(rewrite, clause.body, lines.join(outer), outer);
    return {
      title: "Keep a copy of a damaged file before starting afresh",
      ...unsafeBecause("A `.damaged` copy appears beside such a file."),
    };
  });
}

/** Puts lines at the start of a block. What stood on the line of its braces gets a line of its own. */
function startBlock(rewrite: Rewrite, block: Node, code: string, newLine: string): void {
  const [start, end] = [startOf(block) + 1, endOf(block) - 1];
  const inside = rewrite.file.text.slice(start, end);
  if (inside.includes("\n")) return rewrite.insert(endOfQuietLine(rewrite.file.text, start) ?? start, newLine + code);
  const closing = newLine.slice(0, -rewrite.style.indent.length);
  if (inside.trim() === "") return rewrite.replaceRange(start, end, newLine + code + closing);
  rewrite.replaceRange(start, end - inside.trimStart().length, newLine + code + newLine);
  rewrite.replaceRange(start + inside.trimEnd().length, end, closing);
}

/** The path, as code that also holds in the `catch`. */
function outsideOf(rewrite: Rewrite, block: Node, path: Node): Node {
  const isLocal = (id: TSESTree.Identifier): boolean => {
    const binding = bindingOf(rewrite.file, id);
    return !!binding && contains(block, binding.id);
  };
  const node = unwrap(path);
  const { declaration, kind } = (node.type === "Identifier" && isLocal(node) && bindingOf(rewrite.file, node)) || {};
  const isConstant =
    kind === "const" && declaration?.type === "VariableDeclarator" && declaration.id.type === "Identifier";
  const value = (isConstant && declaration.init) || path;
  need(!variablesIn(value).some(isLocal) && !holds(value, /^AwaitExpression$/), "broadCatch");
  return value;
}

/** Spelled as the read is, where that comes from the same module. */
function fromFs(rewrite: Rewrite, name: string, read: CallNode, near: Node): string {
  const receiver = receiverOf(read);
  const modules = indexOf(rewrite.file).imports.map(({ source }) => source.value);
  if (calleeName(read) === "readFileSync" && receiver?.type === "Identifier" && isInReach(rewrite.file, receiver, near))
    return `${receiver.name}.${name}`;
  return rewrite.imported(name, near, modules.some((one) => /^fs(\/|$)/.test(one)) ? "fs" : "node:fs");
}
