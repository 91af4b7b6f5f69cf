import { mayPass, optionOf, runtimeCallsIn, runtimeCallsNear } from "../../analysis/keys/runtime-calls.ts";
import { startsOf } from "../../analysis/keys/starts.ts";
import { asCalled } from "../../analysis/links/as-called.ts";
import { startOf, type CallNode } from "../../analysis/syntax/nodes.ts";
import type { Frame, Ref } from "../../analysis/values/frame.ts";

/** Which argument could hold a `store`. */
const OPTIONS_AT = { guardEffect: 0, guardTools: 1, guardJob: 2, newTurn: 0, withLock: 2 };

/** The guards and locks of a file that have no store, in a program that chooses none. They are one fault. */
export function guardsWithoutStoreIn(frame: Frame): Ref<CallNode>[] {
  const locks = runtimeCallsIn(frame, "guardDecision").filter((call) => optionOf(call, "lock"));
  const guards = [
    ...Object.entries(OPTIONS_AT).flatMap(([name, at]) => runtimeCallsIn(frame, name).map((call) => ({ call, at }))),
    ...locks.map((call) => ({ call, at: 0 })),
  ]
    .flatMap(({ call, at }) => ([call, ...asCalled(call)].some((one) => !mayPass(one, at, "store")) ? call : []))
    .sort((a, b) => startOf(a.node) - startOf(b.node));
  const choosesStore = (frames: readonly Frame[]): boolean =>
    ["configure", "withTurn"]
      .flatMap((name) => runtimeCallsNear(frames, name))
      .some((call) => mayPass(call, 0, "store"));
  if (guards.length === 0 || frame.world.project.isLibrary(frame.file.path) || choosesStore([frame])) return [];

  // Only work that starts here shows that this package is the program, and not a part of someone else's.
  const starts = guards.flatMap((guard) => startsOf(guard).filter(({ kind }) => kind !== "queue"));
  const frames = new Set(starts.flatMap(({ way }) => way.map((stop) => stop.frame)));
  return starts.length > 0 && !choosesStore([...frames]) ? guards : [];
}
