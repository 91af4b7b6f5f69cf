import { HOW_MANY, STILL_TO_DO } from "../heuristics/accessors.ts";
import { ID_FIELD } from "../heuristics/fields.ts";
import { callsNear } from "../model/nearby.ts";
import { functionsInSight, isEveryday } from "../operations/callees.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { sitesIn } from "../operations/reach.ts";
import {
  alwaysPrecedes,
  conditionsOn,
  isDiscarded,
  leaves,
  provenBy,
  statementsOf,
  type Condition,
} from "../syntax/control.ts";
import { returnedBy } from "../syntax/file-index.ts";
import { testsIn } from "../syntax/named-values.ts";
import {
  argumentsOf,
  calleeName,
  endOf,
  findAll,
  isCall,
  startOf,
  unwrap,
  type Body,
  type CallNode,
  type Node,
} from "../syntax/nodes.ts";
import { enter, refTo, routeTo, sameRef, type Ref } from "../values/frame.ts";
import { usesAt, usesOf, type Act, type Read, type Use } from "./uses.ts";

/** A simple test of what was read, which decides whether some later code runs. */
export interface Gate {
  readonly test: Ref;
  /** What it gave, where the code went on. Undefined where that depends on other tests. */
  readonly holds: boolean | undefined;
  readonly uses: readonly Use[];
  /** The `if` that it is part of. Undefined for a test inside the helper that reads. */
  readonly condition: Condition | undefined;
}

/** The tests of a read on the way to `node`, those inside a helper such as `assertWithinBudget` included. */
export function gatesOn(body: Ref<Body>, read: Read, node: Node): Gate[] {
  const own = conditionsOn(node, body.node)
    .filter(({ test }) => endOf(test) >= endOf(read.site.end.node))
    .flatMap((condition) => gatesIn(body, read, condition.test, condition.outcome, condition));
  own.push(...assertionsBefore(body, read, node));
  if (sameRef(read.operation.call, read.site.call)) return own;
  // `isNew(id)` says the opposite of the read inside it.
  const isFlipped = STILL_TO_DO.test(calleeName(read.site.call.node) ?? "");
  const outer = own.map((gate) => (isFlipped && gate.holds !== undefined ? { ...gate, holds: !gate.holds } : gate));
  const isVerdictTested = own.some(({ test }) => test.node.type !== "BinaryExpression");
  // What a request function tests is whether the request worked.
  const inner = gatesInHelpers(body, read.operation, isVerdictTested).filter(
    ({ uses }) => !read.operation.known.request || uses.every(({ field }) => field !== undefined),
  );
  return [...inner, ...outer];
}

/** The same on the way to an act, with the tests of a helper that is given what was read, and then writes. */
export const gatesBefore = (body: Ref<Body>, read: Read, act: Act): Gate[] => [
  ...gatesOn(body, read, act.site.call.node),
  ...gatesInside(body, read, act),
];

export function gatesInside(body: Ref<Body>, read: Read, act: Act): Gate[] {
  const stops = routeTo(act.operation.call).filter(
    ({ frame }) => frame.depth > body.frame.depth && frame.depth <= body.frame.depth + MAX_HELPERS,
  );
  return stops.flatMap((stop) =>
    conditionsOn(stop.node, stop.frame.call?.fn ?? stop.node).flatMap(({ test, outcome }) =>
      gatesGiven(body, read, refTo(test, stop), outcome),
    ),
  );
}

const MAX_HELPERS = 3;

/** The tests of a helper that is given what was read, and throws if it will not do. */
function assertionsBefore(body: Ref<Body>, read: Read, node: Node): Gate[] {
  const isAssertion = (call: CallNode): boolean =>
    isDiscarded(call) &&
    !isEveryday(call) &&
    endOf(read.site.end.node) <= startOf(call) &&
    endOf(call) <= startOf(node) &&
    usesOf(body, read, argumentsOf(call), false).length > 0 &&
    alwaysPrecedes(call, node);
  return callsNear(body, node)
    .filter(isAssertion)
    .flatMap((call) => {
      const [helper] = functionsInSight(refTo(call, body));
      const frame = helper && enter(helper, refTo(call, body));
      const statements = (frame && statementsOf(helper.node.body)) ?? [];
      return statements.flatMap((one) => {
        const throws =
          one.type === "IfStatement" &&
          leaves(one.consequent) &&
          findAll(one, (inner) => inner.type === "ReturnStatement").length === 0;
        return throws && frame ? gatesGiven(body, read, { node: one.test, frame }, false) : [];
      });
    });
}

function gatesGiven(body: Ref<Body>, read: Read, whole: Ref, outcome: boolean | undefined): Gate[] {
  return testsIn(whole.node).flatMap((node) => {
    const test = refTo(node, whole);
    const [uses, holds] = [
      usesAt(body, read, test),
      provenBy(whole.node, outcome).find((one) => one.node === node)?.holds,
    ];
    return uses.length > 0 ? { test, holds, uses, condition: undefined } : [];
  });
}

function gatesIn(body: Ref<Body>, read: Read, whole: Node, outcome?: boolean, condition?: Condition): Gate[] {
  const proven = provenBy(whole, outcome);
  return testsIn(whole).flatMap((test): Gate[] => {
    const holds = proven.find(({ node }) => node === test)?.holds;
    const uses = usesOf(body, read, [test], false);
    return uses.length > 0 ? [{ test: refTo(test, body), holds, uses, condition }] : [];
  });
}

function gatesInHelpers(body: Ref<Body>, operation: KnownOperation, isVerdictTested: boolean): Gate[] {
  return routeTo(operation.call).flatMap(({ node, frame }) => {
    if (frame.depth <= body.frame.depth || !frame.call) return [];
    const helper = { node: frame.call.fn, frame };
    const site = sitesIn(helper).find(({ call }) => call.node === node);
    if (!site) return [];
    const read = { site, operation };
    const exits = findAll(helper.node, (inner) => inner.type === "IfStatement").flatMap(({ test, consequent }) => {
      const throws = findAll(consequent, (inner) => inner.type === "ThrowStatement").length > 0;
      if (!leaves(consequent) || !(throws || isVerdictTested)) return [];
      return gatesIn(helper, read, test, throws ? false : undefined);
    });
    const verdicts = isVerdictTested ? returnedBy(frame.file, helper.node).map(unwrap).flatMap(verdictsIn) : [];
    return [...exits, ...verdicts.flatMap((verdict) => gatesIn(helper, read, verdict))];
  });
}

function verdictsIn(value: Node): Node[] {
  if (value.type !== "ObjectExpression") return isCall(value) ? [] : [value];
  return value.properties.flatMap((entry) => (entry.type === "Property" ? entry.value : []));
}

/** Whether the code goes on only if the read found nothing, or only if it found something. */
export function foundBy({ test: { node }, holds, uses }: Gate, isTally: boolean): boolean | undefined {
  const isCount = isTally || uses.some(({ path }) => path.at(-1) === "count" || HOW_MANY.test(path.at(-1) ?? ""));
  // `found?.id` only asks whether there is one.
  const isThere = (field: string): boolean => node.type === "MemberExpression" && node.optional && ID_FIELD.test(field);
  const isAboutRecord = uses.every(
    ({ field, path }) => (field === undefined || isCount || isThere(field)) && !path.includes("error"),
  );
  return holds === undefined || !isAboutRecord ? undefined : isFilled(node, holds, isCount);
}

/** Whether a test proves that its subject is set, or that it is empty. */
export function isFilled(test: Node, holds: boolean, isCount = false): boolean | undefined {
  if (test.type !== "BinaryExpression") return holds;
  const { operator, right } = test;
  const other = right.type === "Literal" ? String(right.value) : right.type === "Identifier" ? right.name : "";
  const comparison = `${operator.replace(/^(.=)=$/, "$1")}${other}`;
  if (/^(!=(null|undefined|false)|==true)$/.test(comparison) || (isCount && /^(>0|>=1|!=0|==1)$/.test(comparison)))
    return holds;
  if (/^(==(null|undefined|false)|!=true)$/.test(comparison) || (isCount && /^(<=0|<1|==0)$/.test(comparison)))
    return !holds;
  return undefined;
}
