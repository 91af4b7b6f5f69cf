import {
  check,
  checkDuration,
  checkFunction,
  checkObject,
  checkOptionalFunctions,
  checkOptionNames,
} from "../core/arguments.ts";
import type { Fault, IntegrityTest } from "./types.ts";

type AnyTest = IntegrityTest<unknown, unknown, unknown>;

export interface CheckedTest extends AnyTest {
  faults: Fault[];
  skipped: Fault[];
  seed: number;
  attempts: number;
  slowMs: number;
  settleMs: number;
  hangMs: number;
  /** The run that `replay` names. */
  only: { fault: Fault | "none"; number: number } | undefined;
}

const FAULTS: readonly Fault[] = [
  "lost-reply",
  "delivered-twice",
  "changed-after-read",
  "two-agents",
  "crash",
  "timeout",
];
const OPTIONS = [
  ...(["world", "input", "tool", "rival", "claim", "faults", "runs", "seed", "replay"] as const),
  ...(["attempts", "lastMoment", "slowMs", "settleMs", "hangMs"] as const),
];

export function checkTest(test: AnyTest): CheckedTest {
  checkOptionNames("An integrity test", test, OPTIONS);
  const { world, runs, attempts = 3, slowMs = 50, settleMs = 5, hangMs = 4000 } = test;
  checkObject("world", world);
  for (const name of ["reset", "snapshot", "expected"] as const) checkFunction(`world.${name}`, world[name]);
  checkFunction("tool", test.tool);
  checkOptionalFunctions({ "world.interfere": world.interfere, "world.restart": world.restart, claim: test.claim });
  for (const [name, count] of Object.entries({ runs: runs ?? 1, attempts })) {
    check(Number.isSafeInteger(count) && count >= 1, name, "a whole number, 1 or more", count);
  }
  for (const [name, ms] of Object.entries({ slowMs, settleMs, hangMs })) checkDuration(name, ms);

  const replay = test.replay === undefined ? undefined : parseRunId(test.replay);
  const seed = replay?.seed ?? test.seed ?? 1;
  check(Number.isSafeInteger(seed), "seed", "a whole number", seed);

  const asked = replay ? FAULTS.filter((fault) => fault === replay.fault) : test.faults;
  check(asked === undefined || Array.isArray(asked), "faults", "an array", asked);
  for (const fault of asked ?? []) {
    if (!FAULTS.includes(fault)) throw new TypeError(`There is no fault "${fault}". There are ${FAULTS.join(", ")}.`);
    if (lacking(fault, test)) throw new TypeError(`The fault "${fault}" needs ${lacking(fault, test)}.`);
  }
  const faults = FAULTS.filter((fault) => asked?.includes(fault) ?? !lacking(fault, test));
  const skipped = asked ? [] : FAULTS.filter((fault) => lacking(fault, test));
  return { ...test, faults, skipped, seed, attempts, slowMs, settleMs, hangMs, only: replay };
}

function lacking(fault: Fault, test: AnyTest): string | undefined {
  if (fault === "changed-after-read" && !test.world.interfere) return "world.interfere, which makes the change";
  if (fault === "two-agents" && test.rival === undefined) return "rival, the second agent's input";
  return undefined;
}

export function runId(seed: number, fault: Fault | "none", number: number): string {
  return `${seed}:${fault}:${number}`;
}

function parseRunId(id: unknown): { seed: number; fault: Fault | "none"; number: number } {
  const [, seed, name, number] = /^(-?\d+):([a-z-]+):([1-9]\d*)$/.exec(String(id)) ?? [];
  const fault = [...FAULTS, "none" as const].find((known) => known === name);
  if (!fault) throw new TypeError(`replay must be the id of a run, such as "1:crash:2", but it is "${String(id)}".`);
  return { seed: Number(seed), fault, number: Number(number) };
}
