import { attached } from "../attached.ts";
import { KEY_HEADER } from "../../catalog/http.ts";
import type { KeySlot } from "../../catalog/key-facts.ts";
import { KEY_HOSTS } from "../../catalog/key-hosts.ts";
import type { Slot } from "../../catalog/slots.ts";
import { wordsIn } from "../../catalog/words.ts";
import { NAMES_KEY, SEES_EVERY_REQUEST } from "../heuristics/keys.ts";
import { ADDS_SOMETHING } from "../heuristics/requests.ts";
import { isProtectedBy } from "../model/protection.ts";
import { slotArguments, valuesIn } from "../operations/api.ts";
import { routeOf } from "../operations/http.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { vocabularyAt } from "../operations/own-names.ts";
import { keysOf } from "../operations/parts.ts";
import { textsIn } from "../operations/texts.ts";
import { codeOf } from "../syntax/comments.ts";
import { argumentsOf, calleeName, isCall, spells } from "../syntax/nodes.ts";
import { perFile, refTo, type Ref } from "../values/frame.ts";
import { callsIn, type Origin, type Path } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";

/** The place for an operation's key. For raw HTTP, `at` is the header in each place where headers can go. */
export interface OperationSlot extends KeySlot {
  readonly header?: string;
}

export const keySlotOf = attached((operation: KnownOperation): OperationSlot | undefined => {
  const { api, spec, request } = operation.known;
  if (!spec.http) return spec.key?.onlyWith && !isFilled(operation, spec.key.onlyWith) ? undefined : spec.key;
  if (request?.method !== "POST") return undefined;
  const bases = valuesIn(api, ["create|extend:0.baseURL", "create|extend:0.prefixUrl", "0.hostname", "0.host"]);
  const hosts = [...bases, ...(request.url ? [request.url] : [])]
    .flatMap((value) => textsIn(value))
    .flatMap(({ text }) => /^(?:https?:\/\/)?([\w.:-]+)/.exec(text)?.[1]?.toLowerCase() ?? []);
  const configured = hosts.map((host) => vocabularyAt(operation.call)?.keyHeaders.get(host)).find(Boolean);
  const route = `/${routeOf(request)}`.replace(/\/$/, "");
  const facts = configured
    ? { header: configured }
    : KEY_HOSTS.find(({ host, paths }) => paths.test(route) && hosts.some((name) => host.test(name)));
  if (facts) return { ...facts, at: spec.http.headers.map((slot) => `${slot}.${facts.header}`) };
  // The code sends the header for other callers, so the server takes it.
  const adds = ADDS_SOMETHING.test(wordsIn(route.replace(/.*\//, "")).join(" "));
  return adds && valuesIn(api, spec.http.headers, KEY_HEADER).length > 0 ? { at: [], put: null } : undefined;
});

export const isPresent = (value: Ref): boolean => resolve(value).some((origin) => !isNothing(origin));

export const isFilled = ({ known }: KnownOperation, slot: Slot): boolean => valuesIn(known.api, [slot]).some(isPresent);

/** The keys that this caller really sends. */
export const sentKeysOf = (operation: KnownOperation): Ref[] =>
  keysOf(operation)
    .map(({ value }) => value)
    .filter(isPresent);

/** The `stepKey()` in the slot. Outside a step it gives a fresh key, which is as good as none. */
export const stepKeyOf = (operation: KnownOperation): Ref | undefined =>
  keysOf(operation)
    .map(({ value }) => value)
    .find(({ node }) => isCall(node) && calleeName(node) === "stepKey");

/** Whether it is certain that no key is sent. Options that cannot be seen into may hold one. */
export function lacksKey(operation: KnownOperation): boolean {
  const { api, spec, sdk } = operation.known;
  if (stepKeyOf(operation)) return !isProtectedBy(operation, "guard");
  if (sentKeysOf(operation).length > 0 || argumentsOf(api.call.node).some(({ type }) => type === "SpreadElement"))
    return false;
  // The catalog may lack a slot that the author has found.
  if (!spec.http && !spec.key && !sdk.takesNoKey) return !spells(api.call.node, NAMES_KEY);
  if (!spec.http) return (spec.key?.at ?? []).every((slot) => isSurelyEmpty(operation, slot));
  // A client that was set up elsewhere may add the header itself.
  if (callsIn(api.path).some(({ frame }) => mayAddKeyToAll(frame))) return false;
  const isUrl = (slot: Slot): boolean => slot.startsWith("0.") && argumentsOf(api.call.node).length > 1;
  return spec.http.headers.every((slot) => isUrl(slot) || isSurelyEmpty(operation, slot, KEY_HEADER));
}

const mayAddKeyToAll = perFile(({ file }) => NAMES_KEY.test(codeOf(file)) && spells(file.ast, SEES_EVERY_REQUEST));

export function isSurelyEmpty({ known }: KnownOperation, slot: Slot, ...further: Path): boolean {
  const { values, members } = slotArguments(known.api, slot);
  return values.every((value) =>
    resolve(refTo(value.node, value), [...members, ...further]).every((origin) => isNothing(origin) || isText(origin)),
  );
}

function isNothing(origin: Origin): boolean {
  if (origin.kind !== "expression") return origin.kind === "absent";
  const { node } = origin.ref;
  return (
    (node.type === "Literal" && node.raw === "null") || (node.type === "UnaryExpression" && node.operator === "void")
  );
}

/** A member of a string, as when a message is given in place of options. */
const isText = (origin: Origin): boolean =>
  origin.kind === "expression" && /^(Template)?Literal$/.test(origin.ref.node.type) && origin.path.length === 1;
