import { ARGUMENTS_PIECE, ARGUMENTS_TEXT, RUNS_TOOL, VALIDATES } from "../../analysis/heuristics/host-loop.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { forwardUsesOf } from "../../analysis/model/forward-uses.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { isPickedAtRunTime, mayHoldToolCalls, spellingsBehind } from "../../analysis/model/tool-calls.ts";
import { functionsInSight, isEveryday } from "../../analysis/operations/callees.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { statementsOf } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  dottedCalleeName,
  functionAround,
  spellingsIn,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { enter, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";

/** A tool call's arguments that become `{}` when they do not parse, as after a cut at the token limit. */
export interface EmptiedArguments {
  readonly at: Ref;
  readonly parse: Ref;
  readonly clause: Ref;
  readonly empty: Ref;
  /** The call that runs the tool with them. Unseen where they are put together from a stream and handed on. */
  readonly run: Ref | undefined;
}

export function emptiedArgumentsIn(frame: Frame): EmptiedArguments[] {
  if (!mayHoldToolCalls(frame)) return [];
  return oncePerPlace(
    indexOf(frame.file).calls.flatMap((node) => {
      const [call, [text]] = [{ node, frame }, argumentsOf(node)];
      const parses = text && !isEveryday(node) ? parsesAt(call) : [];
      if (!text || parses.length === 0) return [];
      if (
        !spellingsBehind(refTo(text, call), 1).some((name) => ARGUMENTS_TEXT.test(name) || ARGUMENTS_PIECE.test(name))
      )
        return [];
      return parses.flatMap((parse) => emptied(call, parse) ?? []);
    }),
  );
}

const isParse = (call: CallNode): boolean => dottedCalleeName(call) === "JSON.parse";

function parsesAt(call: Ref<CallNode>): Ref[] {
  if (isParse(call.node)) return [call];
  return functionsInSight(call).flatMap((fn) => {
    const frame = enter(fn, call);
    const calls = indexOf(fn.frame.file).bodies.get(fn.node)?.calls ?? [];
    return frame ? calls.filter(isParse).map((node) => ({ node, frame })) : [];
  });
}

function emptied(call: Ref<CallNode>, parse: Ref): EmptiedArguments | undefined {
  const fn = functionAround(parse.node);
  const caught = fn && failurePathOf(parse, fn, true).caught;
  const node = caught && emptyAfter(caught.code, parse, call.node);
  if (!caught || !node) return undefined;
  const uses = forwardUsesOf(parse);
  const run = uses
    .flatMap(({ kind, ref }) => {
      const outer = kind === "argument" ? callTaking(ref.node) : undefined;
      return outer && !isEveryday(outer) ? refTo(outer, ref) : [];
    })
    .find(
      (one) => RUNS_TOOL.test(calleeName(one.node) ?? "") || isPickedAtRunTime(one) || operationsAt(one).some(isWrite),
    );
  const isStreamed = spellingsIn(functionAround(call.node) ?? call.node).some((name) => ARGUMENTS_PIECE.test(name));
  // A schema refuses the empty object, unless the tool needs nothing.
  const isValidated = uses.some(({ kind, ref }) => {
    const outer = kind === "argument" ? callTaking(ref.node) : undefined;
    return outer && VALIDATES.test(calleeName(outer) ?? "");
  });
  if ((!run && !isStreamed) || isValidated) return undefined;
  const empty = refTo(node, node.parent === withWrappers(call.node).parent ? call : parse);
  return { at: isInFile(call.frame, parse) ? parse : call, parse, clause: caught.by, empty, run };
}

const isEmptyObject = (node: Node | null | undefined): node is Node => {
  const value = node && unwrap(node);
  return value?.type === "ObjectExpression" && value.properties.length === 0;
};

/** The `{}` that stands in for the parsed value, where a `catch` does nothing else but log. */
function emptyAfter(block: Node, parse: Ref, call: CallNode): Node | undefined {
  const [statement, ...others] = (statementsOf(block) ?? []).filter((one) => !onlyLogs(one));
  if (others.length > 0) return undefined;
  if (statement?.type === "ExpressionStatement") {
    const { expression } = statement;
    return expression.type === "AssignmentExpression" && isEmptyObject(expression.right) ? expression.right : undefined;
  }
  if (statement && statement.type !== "ReturnStatement") return undefined;
  const outer = withWrappers(call).parent;
  // `tryParse(text) ?? {}` and `parseOr(text, {})`
  const fallback = outer?.type === "LogicalExpression" ? outer.right : argumentsOf(call)[1];
  const { parent } = withWrappers(parse.node);
  const target =
    parent?.type === "ConditionalExpression" || parent?.type === "LogicalExpression" ? parent.parent : parent;
  const variable =
    target?.type === "AssignmentExpression" && target.left.type === "Identifier"
      ? bindingOf(parse.frame.file, target.left)?.declaration
      : undefined;
  const first = !statement && variable?.type === "VariableDeclarator" ? variable.init : undefined;
  const next = block.parent?.parent?.parent && statementsOf(block.parent.parent.parent)?.at(-1);
  const last = statement ?? (target?.type === "ReturnStatement" && next?.type === "ReturnStatement" ? next : undefined);
  return [last?.argument, first, call === parse.node ? undefined : fallback].find(isEmptyObject);
}
