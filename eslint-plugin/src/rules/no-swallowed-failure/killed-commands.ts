import { isOneOff } from "../../analysis/handoffs/file-accesses.ts";
import { KNOWS_OF_KILL } from "../../analysis/heuristics/host-loop.ts";
import { resolveInProject } from "../../analysis/links/linked-callees.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { conditionsOn } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  closest,
  contains,
  findAll,
  functionAround,
  isCall,
  isFunction,
  memberName,
  memberOn,
  spellingsIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo, variableHolding } from "../../analysis/syntax/scope.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { calleesOf, constantString } from "../../analysis/values/resolve.ts";
import { COMMANDS } from "../../catalog/outcome-words.ts";

/** Code that takes the missing exit code of a command which a signal has ended for 0. */
export interface KilledCommand {
  readonly at: Ref;
  readonly command: Ref;
  /** A launcher or a script passes it on to a person, who has seen the command end. */
  readonly isDoubtful: boolean;
}

export function killedCommandsIn(frame: Frame): KilledCommand[] {
  const { file } = frame;
  return indexOf(file).calls.flatMap((node) => {
    const command = { node, frame };
    const place = codesOf(command)
      .map(takenForZero)
      .find((one) => one && !knowsOfKill(one));
    if (!place || !isOfCommand(command)) return [];
    const fn = functionAround(place) ?? file.ast;
    if (closest(place, (outer) => isCall(outer) && onlyLogs(outer), fn)) return [];
    const endsProcess = findAll(fn, (inner) => inner.type === "MemberExpression").some((member) =>
      /^process\.exit(Code)?$/.test(accessPath(member)?.names.join(".") ?? ""),
    );
    return { at: refTo(place, command), command, isDoubtful: endsProcess || isOneOff(file.path) };
  });
}

const isOfCommand = (call: Ref<CallNode>): boolean =>
  [...calleesOf(call), ...resolveInProject(refTo(calleeOf(call.node), call)).origins].some(
    (origin) => origin.kind === "package" && COMMANDS.packages.test(origin.name),
  );

/** Where the exit code is read: in the listener of `close`, the callback of `exec`, or from the result. */
function codesOf({ node, frame }: Ref<CallNode>): Node[] {
  const { file } = frame;
  if (!COMMANDS.calls.test(calleeName(node) ?? "")) return [];
  const values = argumentsOf(node);
  const callback = values.at(-1);
  const [first] = isFunction(callback) ? callback.params : [];
  const binding = first?.type === "Identifier" ? bindingOf(file, first) : variableHolding(file, node);
  const uses = binding ? referencesTo(file, binding) : [];
  if (/^(on|once)$/.test(calleeName(node) ?? ""))
    return first && values[0] && COMMANDS.events.test(constantString({ node: values[0], frame }) ?? "") ? uses : [];
  return uses.flatMap((use) => {
    const member = memberOn(use);
    const name = (member && memberName(member)) ?? "";
    return member && (first ? name === "code" : COMMANDS.codes.test(name)) ? member : [];
  });
}

const isLiteral = (node: Node, value: unknown): boolean => node.type === "Literal" && node.value === value;

function takenForZero(code: Node): Node | undefined {
  const value = withWrappers(code);
  const { parent } = value;
  if (parent?.type === "LogicalExpression" && parent.left === value && parent.operator !== "&&") {
    const isLast = withWrappers(parent).parent?.type !== "LogicalExpression";
    return isLiteral(parent.right, 0) && isLast ? parent : undefined;
  }
  // `if (code) reject(…)`, `code && code !== 0` and `code > 0` all let null pass for a success.
  const test =
    parent?.type === "LogicalExpression" && parent.left === value
      ? parent
      : parent?.type === "BinaryExpression" && parent.operator === ">" && isLiteral(parent.right, 0)
        ? parent
        : value;
  if (test.parent?.type === "IfStatement" && test.parent.test === test)
    return fails(test.parent.consequent) ? test : undefined;

  const comparison = parent?.type === "BinaryExpression" && isLiteral(parent.right, null) ? parent : undefined;
  const [outer, isNull] = [comparison?.parent, comparison?.operator.startsWith("=")];
  if (outer?.type === "ConditionalExpression")
    return isLiteral(isNull ? outer.consequent : outer.alternate, 0) ? outer : undefined;
  // `code === 0 || code === null`, and its opposite.
  const other =
    outer?.type === "LogicalExpression" ? (outer.left === comparison ? outer.right : outer.left) : undefined;
  const isLikeZero =
    other?.type === "BinaryExpression" && isLiteral(other.right, 0) && other.operator.startsWith("=") === isNull;
  const statement = outer?.parent?.type === "IfStatement" ? outer.parent : undefined;
  return isLikeZero && (isNull || (statement && fails(statement.consequent))) ? outer : undefined;
}

const fails = (branch: Node): boolean =>
  findAll(
    branch,
    (node): node is Node =>
      node.type === "ThrowStatement" || (isCall(node) && /^reject$|Error$/.test(calleeName(node) ?? "")),
  ).length > 0;

/** Whether the code also reads the signal, or has dealt with a missing code before. */
function knowsOfKill(place: Node): boolean {
  const fn = functionAround(place);
  if (!fn) return false;
  const isTested = conditionsOn(place, fn).some(
    ({ test }) => !contains(test, place) && findAll(test, (node): node is Node => isLiteral(node, null)).length > 0,
  );
  return isTested || spellingsIn(fn.body).some((name) => KNOWS_OF_KILL.test(name));
}
