import type { Effect } from "../../analysis/keys/repeatable.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { callTaking, contains, type CallNode, type Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, lookup } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { setArgument } from "../edit/arguments.ts";
import { addOptionalParameter } from "../edit/parameters.ts";
import { Rewrite, need } from "../edit/rewrite.ts";
import { propertyCode } from "../edit/style.ts";
import { unsafeBecause, type Repair } from "../fix.ts";
import { attemptIntent, intentAt, keyCode } from "./intent.ts";
import { bodyAround } from "./turns.ts";

// Only the handler knows the intent and its scope. So the key is made there, and each helper below hands it on.

/** Code for the key at `place`, in any function that the effect's entry calls. It may be undefined in a helper. */
export function keyFor(rewrite: Rewrite, effect: Effect, place: Ref, make: MakeKey): string {
  const { entry, operation } = effect;
  const { call: entered } = place.frame;
  if (place.frame === entry.body.frame) {
    need(contains(entry.body.node, place.node), "deepHelper");
    return make(place);
  }
  need(entered && bodyAround(place).node === entered.fn, "deepHelper");
  const isTaken = lookup(place.frame.file, "idempotencyKey", place.node) !== undefined;
  const ownName = [...wordsIn(operation.label), "key"]
    .join(" ")
    .replace(/ (.)/g, (_, first: string) => first.toUpperCase());
  const name = addOptionalParameter(rewrite, place.frame, isTaken ? ownName : "idempotencyKey", "string", place.node);
  passKey(rewrite, effect, entered.site, entered.fn.params.length, make);
  return name;
}

export type MakeKey = (place: Ref) => string;

function passKey(rewrite: Rewrite, effect: Effect, site: Ref<CallNode>, index: number, make: MakeKey): void {
  setArgument(rewrite.at(site), site.node, index, keyForCall(rewrite, effect, site, make));
}

/** The call must make the effect at most once, or several would share the key. */
function keyForCall(rewrite: Rewrite, effect: Effect, site: Ref<CallNode>, make: MakeKey): string {
  need(operationsAt(site).filter(({ call }) => call.node === effect.operation.call.node).length <= 1, "calledOften");
  return keyFor(rewrite, effect, site, make);
}

const HELPERS_KEY = "Whatever else the helper does with its key now happens too.";

/** A helper already takes a key, as a parameter or an option, which this caller leaves out. `values` are its uses. */
export function fillKey(rewrite: Rewrite, effect: Effect, values: readonly Ref[], make: MakeKey): void {
  const [origin, ...others] = values.flatMap((value) => resolve(value));
  const last = origin?.trail?.ref;
  need(origin?.kind === "absent" && last && others.length === 0, "ownKey");
  rewrite.risks.add(HELPERS_KEY);
  if (last.node.type === "ObjectExpression") {
    const [[name, ...rest], call] = [origin.path, callTaking(last.node)];
    need(typeof name === "string" && rest.length === 0 && call, "ownKey");
    const [code, there] = [keyForCall(rewrite, effect, refTo(call, last), make), rewrite.at(last)];
    return there.addEntry(last.node, propertyCode(name, code, there.style));
  }
  const { call: entered, file } = last.frame;
  const binding = last.node.type === "Identifier" ? bindingOf(file, last.node) : undefined;
  const index = entered?.fn.params.findIndex((parameter) => parameter === binding?.id) ?? -1;
  need(entered && index >= 0 && origin.path.length === 0, "ownKey");
  passKey(rewrite, effect, entered.site, index, make);
}

/** A fix that derives one key, in the checked file. `write` says where, and what becomes of it. */
export function attemptKey(
  effect: Effect,
  title: string,
  write: (rewrite: Rewrite, make: MakeKey) => void,
  keyForms: readonly Node[] = [],
): Repair {
  return attemptIntent(effect.at.frame, (rewrite, options) => {
    const risks: string[] = [];
    write(rewrite, (place) => {
      need(place.frame.file === rewrite.file, "otherFile");
      const intent = intentAt(rewrite, place, effect, { ...options, keyForms });
      need(intent.ingredients.length > 0 || intent.scope !== undefined, "noIntent");
      risks.push(...intent.risks);
      return keyCode(rewrite, intent, place);
    });
    return { title, ...unsafeBecause(...risks) };
  });
}
