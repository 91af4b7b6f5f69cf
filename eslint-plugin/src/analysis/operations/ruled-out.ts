import { attached } from "../attached.ts";
import { conditionsOn, equalitiesAround, provenBy } from "../syntax/control.ts";
import { returnedBy } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  closest,
  contains,
  endOf,
  findAll,
  isSameAccess,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { Body, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, declaredValueOf } from "../syntax/scope.ts";
import { fileFrame, refTo, remembered, type Frame, type Ref } from "../values/frame.ts";
import { constantString, resolve } from "../values/resolve.ts";
import { cannotMatch } from "./text-tests.ts";

/** Whether this caller's arguments choose another branch, as `request("GET", …)` does for `if (method === "POST")`. */
export function isRuledOut(place: Ref, fn: FunctionNode): boolean {
  return conditionsOn(place.node, fn).some(({ test, outcome, mayBeSkipped }) => {
    if (mayBeSkipped) return false;
    if (outcome === undefined) return skipsCase(place, test);
    if (isSetUp(place, fn, test, outcome)) return true;
    return (outcome && isLeftOut(refTo(unwrap(test), place))) || cannotGive(refTo(test, place), outcome);
  });
}

function cannotGive(test: Ref, outcome: boolean): boolean {
  const node = unwrap(test.node);
  if (node.type === "UnaryExpression" && node.operator === "!") return cannotGive(refTo(node.argument, test), !outcome);
  if (node.type === "LogicalExpression" && node.operator !== "??") {
    const sides = [node.left, node.right];
    const needsBoth = (node.operator === "&&") === outcome;
    return sides[needsBoth ? "some" : "every"]((side) => cannotGive(refTo(side, test), outcome));
  }
  if (node.type === "CallExpression") return outcome && cannotMatch(refTo(node, test));
  if (node.type !== "BinaryExpression" || !/^[=!]==?$/.test(node.operator)) return false;
  const wanted = stringOf(node.right);
  const actual = wanted === undefined ? undefined : valueTested(refTo(node.left, test));
  return actual !== undefined && ((actual === wanted) === node.operator.startsWith("=")) !== outcome;
}

/** What a getter does once, beside making the client that it keeps, is not the work of whoever asks first. */
function isSetUp({ node, frame: { file } }: Ref, fn: FunctionNode, test: Node, outcome: boolean): boolean {
  const [only, other] = fn.params.length === 0 ? provenBy(test, outcome) : [];
  const kept = only && !only.holds && !other ? only.node : undefined;
  const root = kept && accessPath(kept)?.root;
  const binding = root?.type === "Identifier" ? bindingOf(file, root) : undefined;
  if (!kept || !root || (binding && contains(fn, binding.id))) return false;
  if (!returnedBy(file, fn).some((value) => isSameAccess(value, kept))) return false;
  return findAll(fn, (one) => one.type === "AssignmentExpression").some(
    ({ left, right }) =>
      isSameAccess(left, kept) && declaredValueOf(file, right).type === "NewExpression" && !contains(right, node),
  );
}

/** An option that this caller does not pass, as `replyTo` in `if (replyTo && …)`. */
const isLeftOut = remembered((test: Ref): boolean => {
  const { node, frame } = test;
  if (node.type === "LogicalExpression" && node.operator === "&&")
    return [node.left, node.right].some((side) => isLeftOut(refTo(unwrap(side), test)));
  const root = frame.call && accessPath(node)?.root;
  const binding = root?.type === "Identifier" ? bindingOf(frame.file, root) : undefined;
  if (!binding || binding.kind !== "parameter" || binding.declaration !== frame.call?.fn) return false;
  const origins = resolve(test);
  // A member that an object only lacks may be set later, by code that is handed the object.
  const at = frame.call.fn.params.findIndex((parameter) => contains(parameter, binding.id));
  const given = argumentsOf(frame.call.site.node)[at];
  return (
    (!given || unwrap(given).type === "ObjectExpression") &&
    origins.length > 0 &&
    origins.every(({ kind }) => kind === "absent")
  );
});

const valueTested = remembered((ref: Ref) => constantString(ref));

function skipsCase(place: Ref, subject: Node): boolean {
  const choice = subject.parent;
  const actual = valueTested(refTo(subject, place));
  if (actual === undefined || choice?.type !== "SwitchStatement") return false;
  const start = choice.cases.findIndex(({ test }) => stringOf(test) === actual);
  const taken = start < 0 ? undefined : choice.cases.slice(start).find(({ consequent }) => consequent.length > 0);
  return taken !== undefined && closest(place.node, (outer) => outer.parent === choice) !== taken;
}

/** With fewer places than this, testing each is quicker than sorting them. */
const MANY = 16;

/** Those of some places in a function that its caller's arguments leave possible. A thousand branches cost each caller one. */
export function leftIn<T extends Node>(frame: Frame, fn: FunctionNode, places: readonly T[]): T[] {
  const choice = places.length < MANY ? undefined : (choiceAmong(places).choice ??= sortByValue(places, fn));
  const actual = choice?.subject && valueTested({ node: choice.subject, frame });
  const left =
    choice && actual !== undefined
      ? ([...choice.common, ...(choice.byValue.get(actual) ?? [])] as T[]).sort((a, b) => endOf(a) - endOf(b))
      : places;
  return left.filter((node) => !isRuledOut({ node, frame }, fn));
}

/** Places, by the constant that one variable must equal for each to run. */
interface Choice {
  readonly subject: Node | undefined;
  readonly byValue: Map<string, Node[]>;
  readonly common: Node[];
}

const choiceAmong = attached<readonly Node[], { choice?: Choice }>(() => ({}));

function sortByValue(places: readonly Node[], fn: FunctionNode): Choice {
  const [byValue, common] = [new Map<string, Node[]>(), [] as Node[]];
  let subject: Node | undefined;
  for (const place of places) {
    const found = equalitiesAround(place, fn).at(-1);
    subject ??= found?.subject;
    if (!found || !subject || !isSameAccess(found.subject, subject)) common.push(place);
    else byValue.set(found.value, [...(byValue.get(found.value) ?? []), place]);
  }
  return { subject, byValue, common };
}

/** A list of places in a function, less those that its caller, if it has one, rules out. */
export function possibleIn<B extends Body, T extends Node>(
  body: Ref<B>,
  listIn: (body: Ref<B>) => readonly T[],
): readonly T[] {
  const { call, world, file } = body.frame;
  if (call?.fn !== body.node) return listIn(body);
  return leftIn(body.frame, call.fn, listIn({ node: body.node, frame: fileFrame(world, file) }));
}
