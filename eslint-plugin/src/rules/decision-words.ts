import { variableNameOf, type Read } from "../analysis/decisions/uses.ts";
import { handlersAbove } from "../analysis/handlers/above.ts";
import type { Handler } from "../analysis/handlers/handler.ts";
import { callSitesOf } from "../analysis/links/call-sites.ts";
import type { Operation } from "../analysis/operations/operation.ts";
import type { Site } from "../analysis/operations/reach.ts";
import { calleeName, declaredName, isFunction, type Body } from "../analysis/syntax/nodes.ts";
import { refTo, sameRef, type Ref } from "../analysis/values/frame.ts";
import { capitalised } from "../catalog/words.ts";
import { callsDownTo, describeHandler, link, quote } from "./chain.ts";
import type { RelatedPlace } from "./rule.ts";

interface Step {
  readonly site: Site;
  readonly operation: Operation;
}

/** A call as its function spells it: the helper's name, or the operation's own. */
export const nameOf = ({ site, operation }: Step): string =>
  quote(sameRef(site.call, operation.call) ? operation.label : (calleeName(site.call.node) ?? operation.label));

export function describeInput(input: Read): string {
  const name = variableNameOf(input);
  return name ? quote(name) : `the result of ${nameOf(input)}`;
}

export const linksTo = ({ site, operation }: Step, what: string): RelatedPlace[] => [
  link(site.call, what),
  link(operation.call, `That is ${quote(operation.label)}, here.`),
];

export const linkToRunner = (handler: Handler | undefined): RelatedPlace | undefined =>
  handler && link(handler.declaration, `${capitalised(describeHandler(handler))} can run while other work goes on.`);

export const linksFrom = (handler: Handler | undefined, { site }: Pick<Step, "site">): (RelatedPlace | undefined)[] =>
  handler ? [linkToRunner(handler), ...callsDownTo(site.call, handler.fn)] : [];

/** A helper is judged by itself. A handler that calls it shows how two runs can meet there. */
export function linksFromCaller(body: Ref<Body>): (RelatedPlace | undefined)[] {
  for (const site of isFunction(body.node) ? callSitesOf(refTo(body.node, body)) : []) {
    const handler = handlersAbove(site).find(({ handler: { fn } }) => fn.frame.file === site.frame.file)?.handler;
    if (handler)
      return [linkToRunner(handler), link(site, `It calls ${quote(declaredName(body.node) ?? "this helper")}.`)];
  }
  return [];
}
