import { isFallbackStop } from "../../analysis/keys/instability.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { calleeName, contains, unwrap, type Node } from "../../analysis/syntax/nodes.ts";
import { callersOf, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { bodyAround, turnsAround } from "../../fixes/keys/turns.ts";

/** Where the new key is written for one effect. */
export interface Placement {
  readonly use: KeyUse;
  readonly operation: KnownOperation;
  /** The expression that is replaced. */
  readonly target: Ref;
  /** Set when `target` lies in a helper that builds options: the call of that helper, where the key is made. */
  readonly throughCall?: Ref;
  /** Set when the random value is a default: that part of the pattern. */
  readonly replacesDefault?: Node;
}

/** The ways to place the keys of all the uses, best first: near the random value, then nearer the slot. */
export function plansFor(uses: readonly KeyUse[]): Placement[][] {
  const options = uses.map(placementsOf);
  const usable = options.map((list) => list.filter((one) => !options.flat().some((other) => sharesKey(one, other))));
  if (usable.some((list) => list.length === 0)) return [];
  const longest = Math.max(...usable.map((list) => list.length));
  return Array.from({ length: longest }, (_, rank) => {
    const chosen = usable.flatMap((list) => list[Math.min(rank, list.length - 1)] ?? []);
    // A function is read once alone and once for each caller. Alone, it stands for them all.
    chosen.sort((a, b) => keyPlaceOf(a).frame.depth - keyPlaceOf(b).frame.depth);
    return chosen.filter(
      (one, at) => chosen.findIndex((other) => keyPlaceOf(other).node === keyPlaceOf(one).node) === at,
    );
  });
}

const keyPlaceOf = ({ throughCall, target }: Placement): Ref => throughCall ?? target;

/** The call, in the function where the key is made, that leads to the effect. */
const effectCallOf = (placement: Placement): Ref | undefined =>
  routeTo(placement.operation.call).find(({ frame }) => frame === keyPlaceOf(placement).frame);

/** Two different effects must not get one key. */
const sharesKey = (a: Placement, b: Placement): boolean =>
  keyPlaceOf(a).node === keyPlaceOf(b).node && effectCallOf(a)?.node !== effectCallOf(b)?.node;

const PASSES_VALUE_ON = /^(Identifier|MemberExpression)$/;

function placementsOf(use: KeyUse): Placement[] {
  const { operation, stops, slot } = use;
  if (!operation) return [];
  // A key that someone supplies still wins, so only what comes after the last fallback may be replaced.
  const from = Math.max(0, stops.findLastIndex(isFallbackStop));
  const pattern = stops[from]?.ref.node.parent;
  const mention = stops.slice(0, from).findLast(({ ref }) => ref.node.type === "Identifier")?.ref;
  if (pattern?.type === "AssignmentPattern")
    return mention ? located({ use, operation, target: mention, replacesDefault: pattern }) : [];

  const candidates: Ref[] = [];
  for (const { ref, whole } of stops.slice(from)) {
    if (!whole) continue;
    if (!callersOf(slot.frame).includes(ref.frame)) break;
    candidates.unshift(ref);
    // In `toolCallId ?? uuid()`, neither side is worth keeping.
    if (!PASSES_VALUE_ON.test(unwrap(ref.node).type)) break;
  }
  // The new key is a string, so it cannot stand in for a number that is also used for other things.
  const isText = ({ node }: Ref): boolean =>
    use.is !== "clock" ||
    node === slot.node ||
    !/^(Call|New)Expression$/.test(unwrap(node).type) ||
    /String|join/.test(calleeNameOf(node));
  return candidates.filter(isText).flatMap((target) => located({ use, operation, target }));
}

function calleeNameOf(node: Node): string {
  const call = unwrap(node);
  return (call.type === "CallExpression" && calleeName(call)) || "";
}

function located(placement: Placement): Placement[] {
  const { target, operation, use } = placement;
  const sending = callersOf(operation.call.frame);
  const site = target.frame.call?.site;
  const isInOptionsHelper = !sending.includes(target.frame);
  if (isInOptionsHelper && (!site || !sending.includes(site.frame) || placement.replacesDefault)) return [];
  const found = isInOptionsHelper && site ? { ...placement, throughCall: site } : placement;

  const [place, call] = [keyPlaceOf(found), effectCallOf(found)];
  if (!call || place.frame.file !== use.site.frame.file || target.frame.file !== place.frame.file) return [];
  // Made outside the effect's function or loop, the key would be shared by several calls.
  const isShared =
    bodyAround(place).node !== bodyAround(call).node ||
    turnsAround(call, bodyAround(call).node, operation).some((outer) => !contains(outer, place.node));
  return isShared ? [] : [found];
}
