import { wordsIn } from "../../catalog/words.ts";
import { lookUpsAmong } from "../handlers/dispatch.ts";
import { RUNS_TOOL, TOOL_CALLS } from "../heuristics/host-loop.ts";
import { WRITE_VERB } from "../heuristics/verbs.ts";
import { valuesIn } from "../operations/api.ts";
import { functionsCalledBy } from "../operations/callees.ts";
import { operationOf, type KnownOperation } from "../operations/operation.ts";
import { codeOf } from "../syntax/comments.ts";
import type { Binding } from "../syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  isFunction,
  receiverOf,
  spellingsIn,
  variablesIn,
} from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { bindingOf, writesTo } from "../syntax/scope.ts";
import { perFile, refTo, sourceOf, type Ref } from "../values/frame.ts";
import { constantString } from "../values/resolve.ts";
import { annotationOf } from "../values/variables.ts";

// The host's side of an agent's loop: the tool calls in a model's answer, and the calls that run them.

/** Spares most files a closer look. */
export const mayHoldToolCalls = perFile(({ file }) => TOOL_CALLS.test(codeOf(file)));

const MAX_VARIABLES_BACK = 3;

/** The names and literals that a value is written with, and those of the variables that it comes through. */
export function spellingsBehind(value: Ref, depth = MAX_VARIABLES_BACK): string[] {
  const { file } = value.frame;
  const [spellings, seen] = [new Set<string>(), new Set<Binding>()];
  let nodes = [value.node];
  for (let back = 0; back <= depth; back++) {
    for (const text of nodes.flatMap(spellingsIn)) spellings.add(text);
    nodes = (back < depth ? nodes.flatMap(variablesIn) : []).flatMap((id) => {
      const binding = bindingOf(file, id);
      if (!binding || seen.size === seen.add(binding).size) return [];
      const type = annotationOf(binding.id);
      for (const name of (type && sourceOf(refTo(type, value)).match(/\w+/g)) ?? []) spellings.add(name);
      const sources = [sourceOfVariable(binding.declaration), ...writesTo(file, binding).map((write) => write.value)];
      return sources.flatMap((node) => (node && !isFunction(node) ? node : []));
    });
  }
  return [...spellings];
}

/** Its first value, or the list that it is an element of. */
function sourceOfVariable(declaration: Node): Node | undefined {
  if (declaration.type === "VariableDeclarator") {
    const loop = declaration.parent.parent;
    return declaration.init ?? (loop.type === "ForOfStatement" ? loop.right : undefined);
  }
  const outerCall = isFunction(declaration) ? callTaking(declaration) : undefined;
  return outerCall && receiverOf(outerCall);
}

export const wordsBehind = (value: Ref): string => spellingsBehind(value).flatMap(wordsIn).join(" ");

export const isFromToolCalls = (value: Ref): boolean => spellingsBehind(value).some((name) => TOOL_CALLS.test(name));

/** Whether a callee is looked up in a table, or is another program's tool. */
export const isPickedAtRunTime = (call: Ref<CallNode>): boolean =>
  operationOf(call)?.known.spec.runsTool === true ||
  lookUpsAmong([call], ({ node }) => node.type !== "Literal")[0]?.node === call.node;

/** Whether a call runs a tool whose code is out of sight. */
export const runsUnseenTool = (call: Ref<CallNode>): boolean =>
  argumentsOf(call.node).length > 0 &&
  (isPickedAtRunTime(call) ||
    (RUNS_TOOL.test(calleeName(call.node) ?? "") && !operationOf(call) && functionsCalledBy(call).length === 0));

/** A tool that the code names itself may only read. */
export function mayActAsTool({ known }: KnownOperation): boolean {
  const words = wordsIn(constantString(valuesIn(known.api, ["0.name"])[0]) ?? "");
  return words.length === 0 || words.some((word) => WRITE_VERB.test(word));
}

/** A model that is given tools, or an agent, which has its own, acts out of its caller's sight. */
export const mayRunTools = ({ known: { api, sdk } }: KnownOperation): boolean =>
  valuesIn(api, ["0.tools"]).length > 0 ||
  (sdk.turns?.call.test(api.dotted) === true && valuesIn(api, sdk.turns.tools).length > 0) ||
  wordsIn(api.dotted).includes("agent");
