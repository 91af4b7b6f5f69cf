import { fileFrame, routeTo, type Frame, type Ref } from "./values/frame.ts";

// One fault gives one finding: in the helper if it shows there alone, else at the call that brings it about.

export const isInFile = (frame: Frame, ref: Ref): boolean => ref.frame.file === frame.file;

/** Whether a check of another file on the way to `site` would report it. */
export function showsInOtherFile(checked: Frame, site: Ref, faultsIn: (program: Ref) => readonly Ref[]): boolean {
  const route = routeTo(site);
  const beyond = route.slice(route.findLastIndex((stop) => isInFile(checked, stop)) + 1);
  return beyond.some(({ frame: { file } }) =>
    faultsIn({ node: file.ast, frame: fileFrame(checked.world, file) }).some(({ node }) => node === site.node),
  );
}

/** The first of the faults that would be reported at each place. */
export function oncePerPlace<T extends { readonly at: Ref }>(faults: readonly T[]): T[] {
  const places = new Set<Ref["node"]>();
  return faults.filter(({ at }) => places.size < places.add(at.node).size);
}

/** Leaves out what a check of a helper's own file reports. */
export function ownedBy<T extends { readonly operation: { readonly call: Ref } }>(
  frame: Frame,
  faultsIn: (frame: Frame) => T[],
): T[] {
  const callsIn = (other: Ref): Ref[] => faultsIn(other.frame).map(({ operation }) => operation.call);
  return faultsIn(frame).filter(({ operation }) => !showsInOtherFile(frame, operation.call, callsIn));
}

/** Whether `fault`, found in some function read on its own, is `ref` as that function sees it. */
export function endsIn(ref: Ref, fault: Ref): boolean {
  const [route, tail] = [routeTo(ref).reverse(), routeTo(fault).reverse()];
  return tail.every(({ node }, at) => route[at]?.node === node);
}
