import { showsInOtherFile } from "../ownership.ts";
import { remembered, type Frame, type Ref } from "../values/frame.ts";
import type { Effect } from "./repeatable.ts";

/** Wraps a question about a whole file so that it is answered once. */
export function perFile<T>(question: (frame: Frame) => T): (frame: Frame) => T {
  const answer = remembered(({ frame }: Ref) => question(frame));
  return (frame) => answer({ node: frame.file.ast, frame });
}

/** Leaves out what a check of a helper's own file reports. */
export function ownedBy<T extends Effect>(frame: Frame, faultsIn: (frame: Frame) => T[]): T[] {
  const callsIn = (other: Ref): Ref[] => faultsIn(other.frame).map(({ operation }) => operation.call);
  return faultsIn(frame).filter(({ operation }) => !showsInOtherFile(frame, operation.call, callsIn));
}
