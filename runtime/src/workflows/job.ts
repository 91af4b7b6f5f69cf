import { checkFunction, checkOptionNames } from "../core/arguments.ts";
import { warn } from "../core/warn.ts";
import type { Store } from "../stores/store.ts";
import { guardCall } from "./call.ts";
import { idsText, inTurn, turnOf, type Id } from "./turn.ts";

interface Options {
  store?: Store | undefined;
}

/**
 * Runs a job, or handles an event, so that each of its steps acts at most once, however often it is delivered. `ids` are
 * the same on each delivery, and differ for other work: name the queue too. It is also a turn, for an agent inside it.
 */
export function guardJob<T>(ids: Id | readonly Id[], run: () => Promise<T>, options?: Options): Promise<T>;
export function guardJob<T>(ids: Id | readonly Id[], run: () => T, options?: Options): Promise<Awaited<T>>;
export async function guardJob(ids: Id | readonly Id[], run: () => unknown, options: Options = {}): Promise<unknown> {
  checkFunction("The second argument of guardJob", run);
  checkOptionNames("The third argument of guardJob", options, ["store"]);
  if (idsText("The first argument of guardJob", ids) === undefined) {
    warn("guardJob was given an empty id, so this job's steps are not guarded.");
    return await run();
  }
  const turn = turnOf({ owner: ids, turn: "job", store: options.store });
  const { outcome } = await inTurn(turn, () =>
    guardCall({ tool: "job", input: null, owner: turn.owner, turn, store: turn.store, run: () => run() }),
  );
  if (outcome && !("answer" in outcome)) throw outcome.error;
  return outcome?.answer;
}
