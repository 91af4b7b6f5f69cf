import { guardDecision } from "./guard-decision.ts";

/** The next caller waits this long for a holder that has died. */
const LEASE_MS = 10_000;

/** Runs `run` while no other caller with this name and store does. Read, test and write inside it. */
export const withLock = <T>(name: string, run: () => Promise<T>): Promise<T> =>
  guardDecision({ action: name, inputs: [], lock: name, leaseMs: LEASE_MS }, () => run());
