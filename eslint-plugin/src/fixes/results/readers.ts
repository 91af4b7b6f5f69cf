import { handlersIn } from "../../analysis/handlers/find.ts";
import { definedValues, type Handler } from "../../analysis/handlers/handler.ts";
import { GIVES_ANSWERS, LOOKS_AT_TEXT, CALLS_TOOL, TAKES_APART } from "../../analysis/heuristics/answer-readers.ts";
import { forwardUsesOf, type Use } from "../../analysis/model/forward-uses.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { functionsCalledBy } from "../../analysis/operations/callees.ts";
import { operationOf } from "../../analysis/operations/operation.ts";
import { wrappersOf } from "../../analysis/results/stand-ins.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  contains,
  findAll,
  functionAround,
  isCall,
  receiverOf,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { callersOf, fileFrame, perFile, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";

/**
 * Whether the file shows that something other than the model depends on the answer at `exit`. With `keepsType`, code
 * that only passes it on does not count.
 */
export function isAnswerRead(handler: Handler, exit: Ref, words: string, keepsType: boolean): boolean {
  const top = fileFrame(exit.frame.world, exit.frame.file);
  const route = callersOf(exit.frame).flatMap(({ call, depth }) => (depth > handler.fn.frame.depth && call) || []);
  const calls = indexOf(top.file).calls.filter((call) => !route.some(({ site }) => site.node === call));
  const runs = (node: CallNode, fn: Node): boolean =>
    functionsCalledBy({ node, frame: top }).some((called) => called.node === fn);
  const mayRunTool = (node: CallNode): boolean =>
    runs(node, handler.fn.node) ||
    (CALLS_TOOL.test(calleeName(node) ?? "") &&
      receiverOf(node) !== undefined &&
      !contains(handler.fn.node, node) &&
      !operationOf({ node, frame: top }));
  return (
    GIVES_ANSWERS.test(top.file.text) ||
    definedValues(handler, "returnDirect").length > 0 ||
    (!keepsType && wrappersOf(handler, top).length > 0) ||
    calls.some((call) => route.some(({ fn }) => runs(call, fn))) ||
    calls.some(
      (node) => mayRunTool(node) && forwardUsesOf({ node, frame: top }).some((use) => reads(use, top, keepsType)),
    ) ||
    isLookedFor(words, handler, top)
  );
}

function reads({ kind, ref }: Use, top: Frame, keepsType: boolean): boolean {
  if (kind === "member" || kind === "test") return true;
  if (kind === "return" && handlersIn(top).some(({ fn }) => fn.node === functionAround(ref.node))) return false;
  const outerCall = kind === "argument" ? callTaking(ref.node) : undefined;
  if (outerCall && onlyLogs(outerCall)) return false;
  const name = (outerCall && calleeName(outerCall)) ?? "";
  return !keepsType || LOOKS_AT_TEXT.test(name) || TAKES_APART.test(name);
}

/** Whether code outside the tool compares some text with words of the answer. */
function isLookedFor(words: string, handler: Handler, top: Frame): boolean {
  return soughtIn(top).some(
    ({ node, parts }) => !contains(handler.fn.node, node) && parts.some((part) => isIn(words, part)),
  );
}

const soughtIn = perFile((top) => {
  const soughtBy = (node: Node): readonly (Node | null | undefined)[] => {
    if (isCall(node)) return LOOKS_AT_TEXT.test(calleeName(node) ?? "") ? [receiverOf(node), ...argumentsOf(node)] : [];
    if (node.type === "BinaryExpression") return /^[!=]=/.test(node.operator) ? [node.left, node.right] : [];
    return node.type === "SwitchCase" ? [node.test] : [];
  };
  return findAll(top.file.ast, (node): node is Node => soughtBy(node).length > 0)
    .flatMap((node) => soughtBy(node).flatMap((one) => one ?? []))
    .flatMap((node) => {
      const sought = soleExpression({ node, frame: top })?.node;
      if (sought?.type !== "Literal") return [];
      const text = "regex" in sought && sought.regex ? sought.regex.pattern : sought.value;
      return typeof text === "string" ? { node, parts: text.match(/\p{L}{2}[\p{L} ]*|❌|✅/gu) ?? [] } : [];
    });
});

const isIn = (words: string, part: string): boolean =>
  words.includes(part.trim()) && new RegExp(`(?<!\\p{L})${part.trim()}(?!\\p{L})`, "u").test(words);
