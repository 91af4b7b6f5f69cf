import { entriesIn, type Entry } from "../../analysis/handlers/find.ts";
import { isRead, type KnownOperation } from "../../analysis/operations/operation.ts";
import { keysOf, type KeyValue } from "../../analysis/operations/parts.ts";
import { isInFile, showsInOtherFile } from "../../analysis/ownership.ts";
import { contains, functionAround, startOf, type Node } from "../../analysis/syntax/nodes.ts";
import { callersOf, remembered, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { operationsToCheck } from "../../analysis/keys/candidates.ts";
import { keyHeadersIn } from "./headers.ts";
import { unstableIn } from "../../analysis/keys/instability.ts";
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
      const keys = operation.known ? keysOf(operation as KnownOperation) : [];
      for (const { value } of keys) if (!isInGetter(value.node)) reached.add(value.node);
      return isRead(operation) ? [] : keys.flatMap((key) => usesOf(entry, key, operation as KnownOperation));
    }),
  );
  const alone = keyHeadersIn(frame).flatMap((node) => {
    const owners = reached.has(node)
      ? []
      : entries.filter(({ body }) => body.frame === frame && contains(body.node, node));
    const [entry] = owners.sort((a, b) => startOf(b.body.node) - startOf(a.body.node));
    return entry ? usesOf(entry, { value: { node, frame }, needsRepeat: false }, undefined) : [];
  });
  return [...onOperations, ...alone];
});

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
  return use ? [use] : [];
}
