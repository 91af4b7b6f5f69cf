import type { Handler } from "../../analysis/handlers/handler.ts";
import { SERVER_NAME } from "../../analysis/heuristics/key-values.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { slotArguments, valuesIn } from "../../analysis/operations/api.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { addressOf, payloadOf } from "../../analysis/operations/parts.ts";
import { accessPath, argumentsOf, contains, isCall, type Body, type Node } from "../../analysis/syntax/nodes.ts";
import { isPartOf, liftTo, trace } from "../../analysis/values/flow.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { namesIn, type Origin } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { accessesIn } from "../edit/callback.ts";
import { need } from "../edit/rewrite.ts";
import { namesIntent } from "./context.ts";
import type { Ingredients } from "./ingredients.ts";
import { isReadAgain, isRunState } from "./steady.ts";

function sentBy(operation: KnownOperation): Ref[] {
  const { api, spec } = operation.known;
  const outside = spec.http ? [...valuesIn(api, spec.http.method), ...urlOf(operation)] : valuesIn(api, ["*"]);
  return [...outside, ...payloadOf(operation)];
}

/** The parts of a value, less those that will hold the key. */
function partsOf(value: Ref, leftOut: ReadonlySet<Node>): Ref[] {
  if (leftOut.has(value.node)) return [];
  const whole = soleExpression(value) ?? value;
  const holdsKey = [...leftOut].some((node) => contains(whole.node, node));
  if (whole.node.type !== "ObjectExpression" || !holdsKey) return [value];
  return whole.node.properties.flatMap((entry) =>
    partsOf(refTo(entry.type === "Property" ? entry.value : entry.argument, whole), leftOut),
  );
}

/** Whether a retry may send something else. To a guard, a time or a fresh id makes no difference. */
export function mayDifferOnRetry(
  operation: KnownOperation,
  handler: Handler | undefined,
  leftOut: ReadonlySet<Node>,
  isGuarded: boolean,
): boolean {
  return sentBy(operation)
    .flatMap((value) => partsOf(value, leftOut))
    .some((part) => (changesOnRetry(part, handler) ? !isGuarded : isReadAgain(part) || isRunState(part, handler)));
}

/** Adds all that the operation sends, as the function `body` can name it. */
export function addSent(
  ingredients: Ingredients,
  body: Ref<Body>,
  operation: KnownOperation,
  leftOut: ReadonlySet<Node>,
  hasOwnScope: boolean,
): void {
  const { api, spec } = operation.known;
  need(
    spec.http?.body.length !== 0 && !payloadOf(operation).some((value) => dependsOnHiddenState(body, value)),
    "hiddenState",
  );
  const sent = sentBy(operation);
  // What a helper looks up for itself, such as the current user, may be all that tells two actions apart.
  const inHelper = sent.flatMap((value) => partsOf(value, leftOut)).filter((part) => !isPartOf(body, part));
  need(hasOwnScope || !inHelper.some((part) => isReadAgain(part, (ref) => isPartOf(body, ref))), "lookedUp");
  for (const node of sent.flatMap((value) => liftTo(body, value))) ingredients.add(node);
  // A header may say for whom the request is made.
  for (const header of valuesIn(api, spec.http?.headers).flatMap((value) => liftTo(body, value)))
    for (const access of accessesIn(header))
      if (namesIntent(accessPath(access)?.names.at(-1) ?? "")) ingredients.add(access);
  addPassedOptions(ingredients, body, operation);

  const call = routeTo(operation.call).find(({ frame }) => frame === body.frame)?.node;
  if (isCall(call) && call !== operation.call.node) ingredients.addArguments(call);
}

/** In `fetch(url, { ...init, headers })`, the method and the body are members of a parameter. */
function addPassedOptions(ingredients: Ingredients, body: Ref<Body>, { known: { api, spec } }: KnownOperation): void {
  for (const slot of [...(spec.http?.method ?? []), ...(spec.http?.body ?? [])]) {
    const { values, members } = slotArguments(api, slot);
    // In `axios(url, options)` the first argument has no members.
    if (argumentsOf(api.call.node).length > 1 && slot.startsWith("0.")) continue;
    for (const origin of values.flatMap((value) =>
      resolve(value, members, { until: (_, rest) => rest.length === 0 }),
    )) {
      if (origin.kind === "expression" || origin.kind === "absent") continue;
      const holder = origin.trail?.ref;
      need(origin.kind === "parameter" && holder?.node.type === "Identifier" && isPartOf(body, holder), "hiddenState");
      const names = [holder.node.name, ...namesIn(origin.path).slice(-members.length)];
      ingredients.addNamed({ names, code: names.join("?.") });
    }
  }
}

/** Whether a helper sends something that `body` neither gives it nor can name, such as a field of its object. */
function dependsOnHiddenState(body: Ref<Body>, value: Ref): boolean {
  let isHidden = false;
  const visit = (origin: Origin): boolean => {
    isHidden ||= origin.kind === "parameter";
    return origin.kind === "expression"
      ? !isPartOf(body, origin.ref)
      : origin.kind === "global" && origin.name !== "fetch";
  };
  trace(value, visit, { until: (ref) => isPartOf(body, ref) });
  return isHidden;
}

/** The names of the server's address in a request's URL. It may differ between two tries, so it stays out of the key. */
export function serverNames(body: Ref<Body>, operation: KnownOperation): Node[] {
  const urls = operation.known.request ? urlOf(operation).flatMap((url) => liftTo(body, url)) : [];
  return urls.flatMap(accessesIn).filter((access) => SERVER_NAME.test(accessPath(access)?.names.at(-1) ?? ""));
}

/** The URL as it is put together, and not the variable that holds it. */
function urlOf(operation: KnownOperation): Ref[] {
  return addressOf(operation).map((url) => {
    const template = soleExpression(url);
    return template?.node.type === "TemplateLiteral" || template?.node.type === "BinaryExpression" ? template : url;
  });
}
