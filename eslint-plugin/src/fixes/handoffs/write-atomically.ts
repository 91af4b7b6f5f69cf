import type { TornWrite } from "../../analysis/handoffs/torn-writes.ts";
import { isSynchronous } from "../../analysis/operations/operation.ts";
import { isAwaited, isDiscarded, statementAround } from "../../analysis/syntax/control.ts";
import { argumentsOf, calleeOf, endOf, keyName, startOf, stringOf } from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { statementsAfter } from "../edit/statements.ts";
import { endOfQuietLine } from "../edit/style.ts";
import type { Fix } from "../fix.ts";

export function writeAtomically({ write, rename }: TornWrite): Fix[] {
  return attempt(write.call.frame, (rewrite) => {
    const { node: call } = write.call;
    const [path, data, options, callback] = argumentsOf(call);
    // `outputFile` also makes the folder.
    need(path && data && !callback && !/output/.test(write.known.api.dotted));
    const name = isSynchronous(write) ? "writeFileAtomicSync" : "writeFileAtomic";
    const callee = calleeOf(call);
    const opening = rewrite.file.text.indexOf("(", endOf(callee));
    rewrite.replaceRange(startOf(call), opening, rewrite.imported(name, call, `${RUNTIME_PACKAGE}/file`));
    rewrite.drop(callee);
    if (/Json|JSON/.test(write.known.api.dotted)) serialise(rewrite, data, options);
    else need(!options || keepsMeaning(options));
    if (rename) dropRename(rewrite, call, path, rename.call.node);
    return {
      title: "Replace the file in one step",
      note: "The file is now replaced by a rename, so watch or mount its folder, not the file itself.",
    };
  });
}

/** The runtime takes an encoding and a mode. */
const keepsMeaning = (options: Node): boolean =>
  stringOf(options) !== undefined ||
  (options.type === "ObjectExpression" &&
    options.properties.every((entry) => entry.type === "Property" && /^(encoding|mode)$/.test(keyName(entry) ?? "")));

/** What fs-extra's `writeJson` does: the text ends with a line break. */
function serialise(rewrite: Rewrite, data: Node, options: Node | undefined): void {
  const [spaces, ...others] = options?.type === "ObjectExpression" ? options.properties : [];
  need(!options || (spaces?.type === "Property" && keyName(spaces) === "spaces" && others.length === 0));
  rewrite.insert(startOf(data), "JSON.stringify(");
  const indent = spaces?.type === "Property" ? `, null, ${rewrite.source(spaces.value)}` : "";
  rewrite.replaceRange(endOf(data), endOf(options ?? data), `${indent}) + ${rewrite.string("\n")}`);
}

function dropRename(rewrite: Rewrite, write: Node, temporary: Node, rename: CallNode): void {
  const [first, second] = [statementAround(write), statementAround(rename)];
  const [, target, ...others] = argumentsOf(rename);
  need(statementsAfter(write)[0] === second && target && others.length === 0);
  need(
    isDiscarded(write) &&
      isDiscarded(rename) &&
      second.type === "ExpressionStatement" &&
      isAwaited(write) === isAwaited(rename),
  );
  rewrite.replace(temporary, rewrite.source(target));
  rewrite.replaceRange(endOfQuietLine(rewrite.file.text, endOf(first)) ?? endOf(first), endOf(second), "");
  rewrite.drop(second);
}
