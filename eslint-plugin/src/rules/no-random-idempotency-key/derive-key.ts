import { inputPathOf } from "../../analysis/handlers/handler.ts";
import { schemaField } from "../../analysis/handlers/schema.ts";
import { hasChangingBody } from "../../analysis/keys/changing-body.ts";
import { changesOnRetry, isFallback, isFallbackStop } from "../../analysis/keys/instability.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import { nameOfFunction } from "../../analysis/links/function-uses.ts";
import { isEveryday } from "../../analysis/operations/callees.ts";
import { keysOf } from "../../analysis/operations/parts.ts";
import { isInFile } from "../../analysis/ownership.ts";
import {
  ancestorsOf,
  calleeName,
  contains,
  endOf,
  functionAround,
  isCall,
  startOf,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { referencesTo } from "../../analysis/syntax/scope.ts";
import { callersOf, refTo, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { appendParameter, setArgument } from "../../fixes/edit/arguments.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { removeItem } from "../../fixes/edit/unused.ts";
import { mentionsOfVariable, writtenTypeOf } from "../../fixes/edit/visible.ts";
import { orInstead, unsafeBecause, type Description, type Repair } from "../../fixes/fix.ts";
import { guardEffect, guardOnIds } from "../../fixes/keys/guard-effect.ts";
import { attemptKey, fillKey, keyFor, type MakeKey } from "../../fixes/keys/hand-down.ts";
import { intentAt, keyCode, type Intent } from "../../fixes/keys/intent.ts";
import { isIdentity, isReadAgain } from "../../fixes/keys/steady.ts";
import { bodyAround, isCalledOnce } from "../../fixes/keys/turns.ts";
import { refuse } from "../../fixes/refusals.ts";
import { makeWorkflowFor, wholeOr } from "../../fixes/workflow/workflow.ts";
import { keyHeadersIn } from "./headers.ts";
import { plansFor, type Placement } from "./placement.ts";
import type { RandomKey } from "./random-keys.ts";

const UNUSED_INPUT = "The tool no longer takes its key from the model.";
const OTHER_USE = "The code also uses the value elsewhere, and it is now the same on each retry.";

export function deriveKey(key: RandomKey): Repair {
  if (key.uses.some(isInOwnGuard)) return refuse("ownGuard");
  return wholeOr(makeWorkflowFor(key.at, key.uses), () => keyFromIntent(key));
}

function keyFromIntent(key: RandomKey): Repair {
  // A provider would refuse a stable key with a changing body, so a guard has to answer the repeat.
  if (key.uses.some(({ entry, operation }) => operation && hasChangingBody({ entry, operation })))
    return guardInstead(key, guardEffect);
  const isOwn = key.uses.every(({ site }) => isInFile(key.at.frame, site));
  return isOwn ? orInstead(replaceKey(key), () => keyFromCaller(key)) : keyFromCaller(key);
}

/** The value is a scope or a guard's parameter, and not what stands in a provider's slot. */
const isInOwnGuard = ({ operation, slot }: KeyUse): boolean =>
  operation
    ? !keysOf(operation).some(({ value }) => value.node === slot.node)
    : !keyHeadersIn(slot.frame).includes(slot.node);

const TITLE = "Derive the key from the intent";

function replaceKey(key: RandomKey): Repair {
  let repair = refuse(key.uses.every(({ operation }) => operation) ? "sharedKey" : "unknownRequest");
  for (const plan of plansFor(key.uses)) {
    repair = attempt(key.at.frame, (rewrite) => writeKeys(rewrite, plan, key.uses));
    if (repair.refused === undefined) return { fixes: [...repair.fixes, ...guardInstead(key, guardOnIds).fixes] };
  }
  return repair;
}

/** A helper of another file has other callers, who keep its random key. This one hands it a key that wins over that. */
function keyFromCaller({ uses, at }: RandomKey): Repair {
  const [use] = uses;
  const { entry, operation, stops, slot } = use;
  if (!operation) return refuse("unknownRequest");
  const effect = { entry, operation, at };
  const write = (rewrite: Rewrite, make: MakeKey): void => {
    need(uses.length === 1 && !isInFile(at.frame, use.source), "sharedKey");
    const fallback = stops.findLast(isFallbackStop)?.ref;
    const choice = fallback?.node.parent;
    if (fallback) {
      need(choice?.type === "LogicalExpression", "defaultKey");
      return fillKey(rewrite, effect, [refTo(choice.left, fallback)], make);
    }
    // The new key takes the slot, so nothing else may count on the value that was there.
    const isShared = stops.some(({ ref, whole }) => whole && mentionsOfVariable(ref.frame.file, ref.node).length > 1);
    need(!isShared, "keyIsId");
    const there = rewrite.at(slot);
    const old = there.source(slot.node);
    const isTight = /^(Identifier|TemplateLiteral|(Call|Member)Expression)$/.test(slot.node.type);
    const name = keyFor(rewrite, effect, slot, (place) => {
      // A helper that builds options may serve several requests.
      need(
        routeTo(operation.call).some(
          ({ node, frame }) => frame.file === place.frame.file && contains(node, place.node),
        ),
        "sharedKey",
      );
      return make(place);
    });
    there.replace(slot.node, `${name} ?? ${isTight ? old : `(${old})`}`);
  };
  return attemptKey(
    effect,
    TITLE,
    write,
    stops.flatMap(({ ref, whole }) => (whole ? ref.node : [])),
  );
}

function writeKeys(rewrite: Rewrite, plan: readonly Placement[], uses: readonly KeyUse[]): Description {
  const risks = new Set<string>();
  const helpers = new Set<Node>();
  for (const { use, operation, target, throughCall, replacesDefault } of plan) {
    const old = unwrap(target.node);
    need(!isCall(old) || calleeName(old) !== "intentKey", "unstablePart");
    need(!use.stops.some(({ ref }) => hasNarrowType(ref)), "narrowType");
    const place = throughCall ?? target;
    const intent = intentAt(rewrite, place, { entry: use.entry, operation }, { keyForms: keyForms(use, place) });
    need(
      uses.every((other) => staysStableFor(other, place, intent)),
      "unstablePart",
    );
    // A caller's loop cannot be seen from inside a helper.
    need(
      uses.every(
        (other) => !isBelowEntry(other, place) || !other.operation || isCalledOnce(other.entry.body, other.operation),
      ),
      "calledOften",
    );
    intent.risks.forEach((risk) => risks.add(risk));
    if (hasOtherUse(rewrite, target, uses)) risks.add(OTHER_USE);
    const code = keyCode(rewrite, intent, place);

    if (throughCall) passKeyToHelper(rewrite, target, throughCall, code, plan, helpers);
    else if (replacesDefault) moveDefault(rewrite, target.node, replacesDefault, code);
    else rewrite.replace(target.node, code);
    if (use.is === "model") removeInput(rewrite, use, intent);
    if (use.is === "model") risks.add(UNUSED_INPUT);
  }
  return { title: TITLE, ...unsafeBecause(...risks) };
}

/** A variable of a type such as `UUID` does not take any string. */
const hasNarrowType = (ref: Ref): boolean => /\bUUID\b|^`/.test(writtenTypeOf(ref) ?? "");

const isBelowEntry = ({ entry }: KeyUse, place: Ref): boolean => entry.body.node !== bodyAround(place).node;

/** Whether the value is more than a key. One that is also written somewhere stays random, or a retry would meet its own row. */
function hasOtherUse({ file }: Rewrite, target: Ref, uses: readonly KeyUse[]): boolean {
  const stops = uses.flatMap((use) => use.stops.filter(({ ref }) => ref.frame.file === file));
  const passed = new Set(stops.map(({ ref }) => ref.node));
  const holders = uses.flatMap((use) => {
    const end = use.stops.findIndex(({ ref }) => ref.node === target.node);
    return use.stops.slice(0, Math.max(end, 0)).filter(({ ref, whole }) => whole && ref.frame.file === file);
  });
  const others = holders.flatMap(({ ref }) =>
    mentionsOfVariable(file, ref.node).flatMap((node) => (passed.has(node) ? [] : refTo(node, ref))),
  );
  const isPassedOn = (use: Ref): boolean =>
    ancestorsOf(use.node, functionAround(use.node)).some((outer) => isCall(outer) && !isEveryday(outer));
  need(!others.some(isPassedOn), "keyIsId");
  return others.length > 0;
}

/** A shared helper's parameter may be stable for one caller and hold a timestamp for another. */
function staysStableFor({ slot, entry }: KeyUse, place: Ref, { ingredients }: Intent): boolean {
  const frame = callersOf(slot.frame).find(
    ({ call, file }: Frame) => file === place.frame.file && call && contains(call.fn, place.node),
  );
  const changes = (value: Ref): boolean =>
    changesOnRetry(value, entry.handler) || (!isIdentity(value) && isReadAgain(value));
  return !frame || ingredients.every(({ node }) => !node || !changes({ node, frame }));
}

/** The expressions on the way from the slot to the place, all of which will hold the new key. */
function keyForms({ stops }: KeyUse, place: Ref): Node[] {
  const end = stops.findIndex(({ ref }) => ref.node === place.node);
  return stops.flatMap(({ ref, whole }, at) => (whole && (end < 0 || at <= end) ? ref.node : []));
}

/** A helper that builds headers or options does not know the intent, so each caller hands it the key. */
function passKeyToHelper(
  rewrite: Rewrite,
  target: Ref,
  call: Ref,
  code: string,
  plan: readonly Placement[],
  done: Set<Node>,
): void {
  const fn = target.frame.call?.fn;
  need(fn && call.node.type === "CallExpression" && call.node.arguments.length === fn.params.length, "noParameter");
  need(
    fn.params.every((parameter) => parameter.type === "Identifier" && !parameter.optional),
    "noParameter",
  );
  setArgument(rewrite, call.node, fn.params.length, code);
  if (done.has(fn)) return;
  done.add(fn);

  const { binding, isExported } = nameOfFunction(rewrite.file, fn);
  need(binding && !isExported, "sharedKey");
  need(!binding.id.typeAnnotation, "typedElsewhere");
  need(
    referencesTo(rewrite.file, binding).every((id) => plan.some(({ throughCall }) => throughCall?.node === id.parent)),
    "sharedKey",
  );
  const name = rewrite.freshName("idempotencyKey", target.node);
  const parameter = rewrite.style.isTypeScript ? `${name}: string` : name;
  appendParameter(rewrite, fn, parameter);
  rewrite.replace(target.node, name);
}

/** A default value comes too early to see what is sent, so it becomes a fallback where the key is used. */
function moveDefault(rewrite: Rewrite, mention: Node, pattern: Node, code: string): void {
  need(
    mention.type === "Identifier" && pattern.type === "AssignmentPattern" && pattern.left.type === "Identifier",
    "defaultKey",
  );
  need(
    mentionsOfVariable(rewrite.file, mention).length === 1 && /^(Property|CallExpression)$/.test(mention.parent.type),
    "defaultKey",
  );
  const { left, parent } = pattern;
  if (rewrite.style.isTypeScript && "params" in parent) {
    const later = (parent.params as readonly Node[]).filter((other) => startOf(other) > startOf(pattern));
    need(
      later.every((other) => other.type === "AssignmentPattern" || (other.type === "Identifier" && other.optional)),
      "defaultKey",
    );
    rewrite.replaceRange(
      startOf(pattern),
      endOf(pattern),
      `${left.name}?${left.typeAnnotation ? rewrite.source(left.typeAnnotation) : ": string"}`,
    );
  } else rewrite.replaceRange(endOf(left), endOf(pattern), "");
  rewrite.drop(pattern.right);
  rewrite.replace(mention, `${mention.name} ?? ${code}`);
}

/** Takes the made-up key out of the tool's schema, where nothing else reads it. */
function removeInput(rewrite: Rewrite, { entry: { handler }, source, stops }: KeyUse, { ingredients }: Intent): void {
  need(handler, "modelsKey");
  const pathOf = (node: Node): string[] | undefined =>
    resolve(refTo(node, source))
      .map((origin) => inputPathOf(handler, origin))
      .find(Boolean);
  // The whole input holds the made-up key too.
  need(
    ingredients.every(({ node }) => !node || pathOf(node)?.length !== 0),
    "modelsKey",
  );
  const field = schemaField(handler, pathOf(source.node) ?? []);
  const mentions = field ? rewrite.source(handler.fn.node).split(field.name).length - 1 : 0;
  const expected = new Set(
    stops.map(({ ref }) => rewrite.source(ref.node.parent?.type === "Property" ? ref.node.parent : ref.node)),
  );
  const registration = handler.declaration.node.parent;
  const isOwnSchema =
    field &&
    registration &&
    field.property.frame.file === rewrite.file &&
    contains(registration.type === "Property" ? registration.parent : registration, field.property.node);
  if (!isOwnSchema || mentions > 2 || ![...expected].some((code) => code.includes(field.name))) return;
  const { start, end } = removeItem(rewrite.file, field.property.node, field.property.node.parent.properties);
  rewrite.replaceRange(start, end, "");
}

function guardInstead({ uses: [use, ...others], at }: RandomKey, guard: typeof guardOnIds): Repair {
  const { operation, slot, entry } = use;
  if (!operation || others.length > 0 || isFallback(use) || use.is === "model") return refuse("changingBody");
  const call = operation.end;
  if (slot.frame !== entry.body.frame || !contains(call.node, slot.node)) return refuse("changingBody");
  return guard({ entry, operation, at }, { keyForms: keyForms(use, slot), oldKey: slot.node });
}
