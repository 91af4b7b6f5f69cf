import type { Race } from "../../analysis/decisions/check-then-act.ts";
import { gatesOn } from "../../analysis/decisions/gates.ts";
import { usesOf, variableNameOf } from "../../analysis/decisions/uses.ts";
import { MODEL_USAGE } from "../../analysis/heuristics/limits.ts";
import { payloadOf } from "../../analysis/operations/parts.ts";
import { conditionsOn, isAwaited, isReturned, type Condition } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  contains,
  findAll,
  spells,
  variablesIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Identifier, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, isReassigned, placeInPattern } from "../../analysis/syntax/scope.ts";
import { liftTo } from "../../analysis/values/flow.ts";
import { ownerName } from "../../fixes/action-name.ts";
import { fragileAccesses, passAsCallback, withContinuations } from "../../fixes/edit/callback.ts";
import { need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { isIdentifierName } from "../../fixes/edit/style.ts";
import { isDeclaredAt } from "../../fixes/edit/visible.ts";
import type { Description } from "../../fixes/fix.ts";
import { OTHER_WRITERS, lockEntry } from "../../fixes/decisions/lock.ts";
import { canReadAgain, observeRead, wholeDataOf, withReplacements } from "../../fixes/decisions/observe.ts";
import { needNothingDone } from "../../fixes/decisions/refusal.ts";

/** Reads the quantity again under a lock, and writes only if the function's own test still passes. */
export function guardLimit(rewrite: Rewrite, race: Race): Description {
  const { body, read, mark, handler, pause } = race;
  const write = withContinuations(mark.site.end.node);
  need(!race.effect && onlyDecides(race), "claimFirst");
  need(pause, "noPause");
  need(isAwaited(write) || isReturned(write), "notAwaited");

  // A value that is worked out from the old quantity would be wrong for the new.
  const sent = payloadOf(mark.operation).flatMap((value) => liftTo(body, value));
  need(
    !usesOf(body, read, sent, false).some((use) => race.gate?.uses.some(({ field }) => field === use.field)),
    "fromOldValue",
  );
  need(canReadAgain(body, read, mark), "noSecondRead");
  needNothingDone(body, write);

  const now = rewrite.freshName("now", write);
  const conditions = [...new Set(gatesOn(body, read, write).flatMap(({ condition }) => condition ?? []))].reverse();
  // A helper that throws makes its test again when it is called again, and leaves nothing to restate.
  need(conditions.length > 0, "complexTest");
  const test = conditions.map((condition) =>
    passes(condition, restate(rewrite, race, condition.test, `${now}.value`, write)),
  );
  const label = labelOf(race);
  const seen = observeRead(rewrite, body, read, write, label, [
    ...wholeDataOf(rewrite, read),
    `onChange: ${rewrite.string("refresh")}`,
  ]);
  const entries = [
    `action: ${rewrite.string(ownerName(mark.site.call, handler))}`,
    `inputs: [${seen}]`,
    lockEntry(rewrite, body, mark),
    `invariants: { ${race.asks === "absent" ? "stillFree" : "withinLimit"}: ({ inputs: [${now}] }) => ${test.join(" && ")} }`,
  ];
  passAsCallback(rewrite, write, rewrite.imported("guardDecision", write), entries);
  return {
    title: "Test again under a lock, just before the write",
    unsafe: `If the test then fails, a \`DecisionRefusedError\` is thrown in place of the function's own refusal. ${OTHER_WRITERS}`,
  };
}

/** Where nothing waits for a model's verdict, the model call may be the very work that the limit is for. */
export function onlyDecides({ body, read, mark, pause }: Race): boolean {
  if (pause?.operation.does !== "model") return true;
  // What the model has cost must be recorded, whatever the limit says by then.
  if (payloadOf(mark.operation).some(({ node }) => spells(node, MODEL_USAGE))) return false;
  const verdicts = conditionsOn(mark.site.call.node, body.node).map(({ test }) => test);
  return usesOf(body, { site: pause.site, operation: read.operation }, verdicts, false).length > 0;
}

function labelOf({ read, gate }: Race): string {
  const name = variableNameOf(read);
  const field = gate?.condition && gate.uses.find((use) => use.field)?.field;
  return name && !/^(rows|data|result)$/.test(name) ? name : field && /^[a-z]\w*$/.test(field) ? field : "total";
}

function passes({ outcome, test }: Condition, code: string): string {
  need(outcome !== undefined, "complexTest");
  const isComparison = test.type === "BinaryExpression";
  const operand = accessPath(test) || test.type === "UnaryExpression" ? code : `(${code})`;
  return outcome ? (isComparison ? code : `!!${operand}`) : `!${operand}`;
}

/** The code of `node` for a new value of the read: each constant that comes from the read is spelled out. */
function restate(rewrite: Rewrite, race: Race, node: Node, value: string, place: Node): string {
  const { body, read } = race;
  const call = withContinuations(read.site.end.node);
  const result = call.parent?.type === "AwaitExpression" ? call.parent : call;
  const waits = findAll(node, (inner): inner is Node => /^(Await|Yield)Expression$/.test(inner.type));
  need(
    waits.every((wait) => wait === result),
    "complexTest",
  );
  const fragile = fragileAccesses(rewrite, [node]);

  const parts = variablesIn(node).flatMap((id): [Node, string][] => {
    const binding = bindingOf(rewrite.file, id);
    if (!binding || contains(result, id) || contains(node, binding.id)) return [];
    const { declaration } = binding;
    const init = declaration.type === "VariableDeclarator" ? declaration.init : undefined;
    if (!(init && contains(init, result)) && usesOf(body, read, [id], false).length === 0) {
      need(isDeclaredAt(rewrite.file, binding, place) && !isReassigned(rewrite.file, binding), "complexTest");
      need(!fragile.some((access) => contains(access, id)), "complexTest");
      return [];
    }
    need(init && binding.kind === "const" && !(id.parent.type === "Property" && id.parent.shorthand), "complexTest");
    const code = restate(rewrite, race, init, value, place);
    const isTight =
      accessPath(init) || init === result || (init.type === "CallExpression" && argumentsOf(init).length > 0);
    return [[id, (isTight || /^[\w.[\]]+$/.test(code) ? code : `(${code})`) + membersTo(binding.id)]];
  });
  if (contains(node, result)) parts.push([result, value]);

  const code = withReplacements(
    rewrite,
    node,
    parts.map(([access, text]) => ({ access, code: text })),
  );
  // `(await read).rows` has become `(now.value).rows`.
  return withWrappers(result) === result ? code.replace(new RegExp(String.raw`(?<![\w>])\(${value}\)`), value) : code;
}

function membersTo(id: Identifier): string {
  const { path, defaults } = placeInPattern(id);
  need(defaults.length === 0 && id.parent.type !== "RestElement", "complexTest");
  return path
    .map((name) => {
      need(/^\d+$/.test(name) || isIdentifierName(name), "complexTest");
      return /^\d/.test(name) ? `[${name}]` : `.${name}`;
    })
    .join("");
}
