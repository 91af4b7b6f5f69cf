import { entriesIn, type Entry } from "../../analysis/handlers/find.ts";
import {
  ambientScopeAt,
  isRuntimeCall,
  mayPass,
  optionOf,
  runtimeCallsIn,
  scopeOf,
  soleGuardOf,
  writesInside,
} from "../../analysis/keys/runtime-calls.ts";
import { sentKeysOf } from "../../analysis/keys/slots.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { isRead, type KnownOperation } from "../../analysis/operations/operation.ts";
import { keysOf, type KeyValue } from "../../analysis/operations/parts.ts";
import { isInFile, showsInOtherFile } from "../../analysis/ownership.ts";
import {
  contains,
  functionAround,
  isCall,
  isFunction,
  startOf,
  type CallNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { callersOf, enter, refTo, remembered, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { operationsToCheck } from "../../analysis/keys/candidates.ts";
import { callsIn, type CallSite } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { keyHeadersIn } from "./headers.ts";
import { isFallback, unstableIn } from "../../analysis/keys/instability.ts";
import { differsOnRetry, type KeyUse } from "../../analysis/keys/repetition.ts";

export interface RandomKey {
  /** Where to report it, in the checked file. */
  readonly at: Ref;
  readonly uses: readonly [KeyUse, ...KeyUse[]];
}

export function randomKeysIn(frame: Frame): RandomKey[] {
  const bySite = new Map<Node, [KeyUse, ...KeyUse[]]>();
  for (const use of usesIn({ node: frame.file.ast, frame }))
    bySite.set(use.site.node, [...(bySite.get(use.site.node) ?? []), use] as [KeyUse]);
  return [...bySite.values()].flatMap((uses) => {
    const [{ site, entry }] = uses;
    const isTheirs = showsInOtherFile(frame, site, (other) => usesIn(other).map((use) => use.site));
    const at = routeTo(site).findLast((stop) => isInFile(frame, stop)) ?? entry.handler?.declaration;
    return at && !isTheirs ? [{ at, uses }] : [];
  });
}

const usesIn = remembered(({ frame }: Ref): KeyUse[] => {
  const entries = entriesIn(frame);
  const reached = new Set<Node>();
  const onOperations = entries.flatMap((entry) =>
    operationsToCheck(entry).flatMap((operation) => {
      const keys = operation.known
        ? [...keysOf(operation as KnownOperation), ...runtimeKeysOf(operation as KnownOperation)]
        : [];
      for (const { value } of keys) if (!isInGetter(value.node)) reached.add(value.node);
      return isRead(operation) ? [] : keys.flatMap((key) => usesOf(entry, key, operation as KnownOperation));
    }),
  );
  const inGuards = runtimeCallsIn(frame, "guardEffect")
    .filter((guard) => writesInside(guard).length === 0)
    .flatMap(partsOfGuard);
  const alone = [
    ...keyHeadersIn(frame),
    ...inGuards.flatMap((part) => (part.frame === frame ? part.node : [])),
  ].flatMap((node) => {
    const owners = reached.has(node)
      ? []
      : entries.filter(({ body }) => body.frame === frame && contains(body.node, node));
    const [entry] = owners.sort((a, b) => startOf(b.body.node) - startOf(a.body.node));
    return entry ? usesOf(entry, { value: { node, frame }, needsRepeat: false }, undefined) : [];
  });
  return [...onOperations, ...alone];
});

const partsOfGuard = (guard: Ref<CallNode>): Ref[] =>
  [optionOf(guard, "params"), scopeOf(guard)].filter((part) => part !== undefined);

/** What goes into the key of an effect's guard, or unseen into that of its `intentKey`. */
function runtimeKeysOf(operation: KnownOperation): KeyValue[] {
  const guard = soleGuardOf(operation);
  const ambient = sentKeysOf(operation)
    .flatMap((key) => resolve(key).flatMap(({ path }) => callsIn(path)))
    .filter((call) => isRuntimeCall(call, "intentKey") && !mayPass(call, 2, "scope"))
    .flatMap((call) => ambientScopeAt(call) ?? []);
  return (guard ? partsOfGuard(guard) : ambient).map((value) => ({ value, needsRepeat: false }));
}

/** A getter runs on each use with no call to follow, so it is judged alone. */
function isInGetter(node: Node): boolean {
  const member = functionAround(node)?.parent;
  return (member?.type === "MethodDefinition" || member?.type === "Property") && member.kind === "get";
}

function usesOf(entry: Entry, { value: slot, needsRepeat }: KeyValue, operation: KnownOperation | undefined): KeyUse[] {
  const inSight = callersOf(slot.frame);
  const use = unstableIn(slot, entry.handler)
    .flatMap((unstable): KeyUse[] => {
      const site = routeTo(unstable.source).findLast(({ frame }) => inSight.includes(frame));
      return site ? [{ ...unstable, entry, slot, operation, site }] : [];
    })
    .find((candidate) => differsOnRetry(candidate, needsRepeat));
  return use && !isAlwaysGiven(use) ? [use] : [];
}

/** A helper's fallback, which no caller in the program leaves it to use. */
function isAlwaysGiven(use: KeyUse): boolean {
  const { slot, entry, source } = use;
  const { node: fn, frame } = entry.body;
  if (entry.handler || !isFallback(use) || !isFunction(fn) || slot.frame !== frame) return false;
  const sites = frame.world.project.isLibrary(frame.file.path) ? [] : callSitesOf({ node: fn, frame });
  const givesKey = (site: CallSite): boolean => {
    const inner = isCall(site.node) ? enter({ node: fn, frame }, refTo(site.node, site)) : undefined;
    return (
      !!inner &&
      unstableIn({ node: slot.node, frame: inner }, undefined).every((one) => one.source.node !== source.node)
    );
  };
  return sites.length > 0 && sites.every(givesKey);
}
