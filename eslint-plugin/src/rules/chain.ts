import type { Handler } from "../analysis/handlers/handler.ts";
import type { Place } from "../analysis/source.ts";
import { calleeName, isCall } from "../analysis/syntax/nodes.ts";
import { placeOf, routeTo, sourceOf, type Ref } from "../analysis/values/frame.ts";
import type { RelatedPlace } from "./rule.ts";

const MAX_QUOTE = 48;

/** The user's text, short and on one line. */
export function quote(text: string): string {
  const characters = [...text.replace(/\s+/g, " ").replaceAll("`", "'")];
  return `\`${characters.length > MAX_QUOTE ? `${characters.slice(0, MAX_QUOTE - 1).join("")}…` : characters.join("")}\``;
}

export const quoteCode = (ref: Ref): string => quote(sourceOf(ref));

export const link = (ref: Ref, message: string): RelatedPlace => ({ ...placeOf(ref), message });

const HANDLER_NOUNS = { tool: "tool", job: "job", route: "route", step: "step", retry: "retried function" } as const;

export function describeHandler({ spec, name }: Handler): string {
  return `the ${spec.neverRepeats ? "timer" : HANDLER_NOUNS[spec.kind]}${name ? ` ${quote(name)}` : ""}`;
}

/** The calls of helpers that lead from `from`'s function down to `ref`. */
export function callsDownTo(ref: Ref, from: Ref): RelatedPlace[] {
  return routeTo(ref)
    .slice(from.frame.depth, -1)
    .map((call) => link(call, `It calls ${quote((isCall(call.node) && calleeName(call.node)) || "a helper")}.`));
}

/** Drops repeats of one place, and links that only point at the finding itself. */
export function chain(own: Place, links: readonly (RelatedPlace | undefined | false)[]): RelatedPlace[] {
  const same = (a: Place, b: Place): boolean => a.file === b.file && a.start === b.start && a.end === b.end;
  const present = links.filter((one) => typeof one === "object");
  return present.filter((one, at) => !same(one, own) && present.findIndex((other) => same(one, other)) === at);
}
