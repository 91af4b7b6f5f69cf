// Which turn a tool call is in, from all that may say so: the set's options, `withTurn` and the framework.
import { isObject } from "../core/arguments.ts";
import { randomId } from "../core/crypto.ts";
import { processWide } from "../core/process-wide.ts";
import { toJsonValue } from "../results/json-value.ts";
import { currentTurn, isFromUser, isLasting, turnOf, type Turn } from "../workflows/turn.ts";
import type { GuardToolsOptions } from "./options.ts";

/** `seen` is the turn as far as the framework shows it. */
export function turnOfCall(options: GuardToolsOptions, seen: Turn | undefined): Turn {
  const { owner, turn } = options;
  const own = turnOf({ owner, turn: typeof turn === "function" ? turn() : turn }, (seen ?? turnOfRun([options])).run);
  const ambient = currentTurn();
  const chosen = [own, ambient, seen].find((one) => one && isLasting(one)) ?? ambient ?? seen ?? turnOf({});
  // Whoever is named counts, even where their turn has no id.
  const named = [...new Set([own, ambient, chosen])].filter((one) => one && one.owner !== one.run);
  const owners = chosen === own ? [own.owner] : named.map((one) => one?.owner);
  return { ...chosen, owner: owners.join("") || chosen.owner, store: options.store ?? ambient?.store };
}

/**
 * With no ids, a turn is one run of the agent, and shares nothing. It is known by objects that only this run has: any of
 * `earlier` or `tokens` that a call has left. A caller's own messages will not do, since it may send them twice.
 */
export function turnOfRun(tokens: readonly unknown[], earlier: readonly unknown[] = []): Turn {
  const runs = processWide("runs.v1", () => new WeakMap<object, string>());
  const isToken = (token: unknown): token is object => isObject(token) || typeof token === "function";
  const known = [...earlier, ...tokens].filter(isToken).map((token) => runs.get(token));
  const run = known.find((one) => one !== undefined) ?? randomId();
  for (const token of tokens.filter(isToken)) runs.set(token, run);
  return turnOf({}, run);
}

/** What the agent has said and done since the user last spoke. */
export const sinceUser = (messages: readonly unknown[]): unknown[] =>
  messages.slice(messages.findLastIndex(isFromUser) + 1);

/** Whether something that the model was given mentions a call's id. */
export const seenIn =
  (history: unknown) =>
  (callId: string): boolean =>
    JSON.stringify(toJsonValue(history) ?? null).includes(JSON.stringify(callId));
