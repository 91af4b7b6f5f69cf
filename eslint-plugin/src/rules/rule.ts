import type { Facts } from "../analysis/facts.ts";
import type { Entry } from "../analysis/handlers/find.ts";
import type { KnownOperation } from "../analysis/operations/operation.ts";
import type { Place } from "../analysis/source.ts";
import type { Consequence } from "../catalog/types.ts";
import type { Repair } from "../fixes/fix.ts";

export type Preset = "recommended" | "strict";

/** The kinds of fault, in the order in which lists show their rules. */
export const FAMILIES = ["keys", "decisions", "results", "handoffs", "actions"] as const;

export interface RelatedPlace extends Place {
  readonly message: string;
}

export interface Finding {
  readonly messageId: string;
  /** Fills the `{{name}}` placeholders of the rule's message. Holds the user's own text. */
  readonly data: Readonly<Record<string, string>>;
  /** What the effect at fault touches, where there is one. It orders the report. */
  readonly consequence?: Consequence | undefined;
  /** Always in the checked file. */
  readonly place: Place;
  /** The chain from the entry point to the fault, in order. It may lead into other files. */
  readonly related: readonly RelatedPlace[];
  /** Each faulty effect that it is reported for. Without this, it stands for all the writes of the marked code. */
  standsFor?(): readonly { readonly entry: Entry; readonly operation: KnownOperation | undefined }[];
  /** Computed on demand. */
  repair(): Repair;
}

export interface Rule {
  /** Without the `surefoot/` prefix. */
  readonly name: string;
  readonly family: (typeof FAMILIES)[number];
  /** Its level in the `recommended` preset. */
  readonly level: "error" | "warn";
  readonly description: string;
  /** Its row in the README. */
  readonly summary: { readonly reports: string; readonly repair: string };
  readonly messages: Readonly<Record<string, string>>;
  /** `strict` adds the reports that are right less often, or that ask for more than most code needs. */
  check(facts: Facts, preset: Preset): Finding[];
}

/** Keeps the doubtful faults for `strict`. */
export const wanted = <T extends { readonly isDoubtful?: boolean }>(faults: readonly T[], preset: Preset): T[] =>
  faults.filter(({ isDoubtful }) => preset === "strict" || !isDoubtful);
