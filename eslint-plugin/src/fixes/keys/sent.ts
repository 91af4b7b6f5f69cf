import { slotArguments, valuesIn } from "../../analysis/operations/api.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { addressOf, payloadOf } from "../../analysis/operations/parts.ts";
import { accessPath, argumentsOf, isCall, type Body, type Node } from "../../analysis/syntax/nodes.ts";
import { isPartOf, liftTo, trace } from "../../analysis/values/flow.ts";
import { routeTo, type Ref } from "../../analysis/values/frame.ts";
import { namesIn, type Origin } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { accessesIn } from "../edit/callback.ts";
import { need } from "../edit/rewrite.ts";
import { Ingredients } from "./ingredients.ts";

const SERVER_NAME = /^(api_?)?(base|origin|host|server|api)_?(url|uri)?$/i;

/** Adds all that the operation sends, as the function `body` can name it. */
export function addSent(ingredients: Ingredients, body: Ref<Body>, operation: KnownOperation): void {
  const { api, spec } = operation.known;
  need(spec.http?.body.length !== 0 && !payloadOf(operation).some((value) => dependsOnHiddenState(body, value)));
  const outside = spec.http ? [...valuesIn(api, spec.http.method), ...urlOf(operation)] : valuesIn(api, ["*"]);
  for (const node of [...outside, ...payloadOf(operation)].flatMap((value) => liftTo(body, value)))
    ingredients.add(node);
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
      need(origin.kind === "parameter" && holder?.node.type === "Identifier" && isPartOf(body, holder));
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
