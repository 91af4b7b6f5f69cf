import type { Fix } from "./fix.ts";

/** Why no fix is sound, and what to write in its place. */
const REFUSALS = {
  turns: "Two turns of this loop or callback cannot be told apart, and would get one key. Put the item's id in a key.",
  rerun:
    "The job is also run again on purpose under one id, and would then not act. Put the step or the item in a key.",
  lookedUp: "What is sent is looked up by code that may give each user something else. Put the user's id in a key.",
  otherFile: "The repair lies in another file. Follow the finding's last step, and make it there.",
  otherWork:
    "The helper does more than this one call, and a guard would skip the rest. Put a key or a guard inside it.",
  injected: "What this call runs is decided elsewhere. Put a key or a guard at the call that acts.",
  sender:
    "The client or its credential may differ by user, and a guard could hand one user another's result. Put the user's id in a guard's `params`.",
  endless: "Only a success ends this loop, so behind a guard it would never end. Limit the tries first.",
  afterEffect:
    "Something has already happened by the time of this write, so a refusal would come too late. Check before the first effect.",
  inTransaction: "A lock inside a transaction may deadlock. Lock the row there, with `FOR UPDATE`.",
  mayHang:
    "The work may be meant to go on, or may need what its caller holds. Hand it to a queue, and record its failure.",
  answerIsRead: "Other code reads this answer, and would not understand a new one. Change both together.",
  fixedForm: "The tool declares the form of its answer. Add the outcome to that schema first.",
} as const;

export type Refusal = keyof typeof REFUSALS;

let refused: Refusal[] | undefined;

export const noteRefusal = (reason: Refusal): void => void refused?.push(reason);

/** The fixes on offer, or where there are none, the first reason that any way of repair gave. */
export interface Repair {
  readonly fixes: readonly Fix[];
  readonly refusal?: string;
}

export function repairOf(finding: { fixes(): readonly Fix[] }): Repair {
  const reasons: Refusal[] = (refused = []);
  try {
    const fixes = finding.fixes();
    return fixes.length === 0 && reasons[0] ? { fixes, refusal: REFUSALS[reasons[0]] } : { fixes };
  } finally {
    refused = undefined;
  }
}
