import { check, checkFunction, checkOptionNames, isObject } from "../core/arguments.ts";
import { callChainSlot } from "../core/call-chain.ts";
import { randomId } from "../core/crypto.ts";
import { processWide } from "../core/process-wide.ts";
import { ambientScope, withIntentScope } from "../keys/scope.ts";
import { checkStore, type Store } from "../stores/store.ts";
import { digestOf } from "./gist.ts";

export type Id = string | number | bigint | null | undefined;

export interface TurnIds {
  /** Whose turn it is: the user and the conversation. Owners share nothing. With no id at all, nothing outlives this run. */
  owner?: Id | readonly Id[];
  /** The id of the user's message, or the messages themselves. With no id, a resent request counts as a new turn. */
  turn?: Id | readonly unknown[];
  /** Default: that of `configure`. */
  store?: Store | undefined;
}

export interface Turn {
  readonly owner: string;
  readonly id: string;
  /** This request for the turn. A resend or an approval is another. */
  readonly run: string;
  readonly store: Store | undefined;
}

const SLOT = "turn.v1";

/** Runs one turn of an agent. Guarded tools that it calls act once in it, however often the turn is sent. */
export function withTurn<T>(ids: TurnIds, run: () => T): T {
  checkFunction("The second argument of withTurn", run);
  return inTurn(turnOf(ids), run);
}

export function inTurn<T>(turn: Turn, run: () => T): T {
  const slot = callChainSlot<Turn>(SLOT);
  if (!slot) throw new Error("Turns need AsyncLocalStorage, which this platform lacks. On Workers, set nodejs_compat.");
  return slot.run(turn, () => withIntentScope(`${turn.owner}:${turn.id}`, run));
}

/** That of `withTurn`, or else the scope of `withIntentScope`, which says the same in one id. */
export function currentTurn(): Turn | undefined {
  const [turn, scope] = [callChainSlot<Turn>(SLOT)?.getStore(), ambientScope()];
  if (scope === undefined || (turn && scope === `${turn.owner}:${turn.id}`)) return turn;
  return { owner: JSON.stringify(scope), id: "scope", run: "scope", store: turn?.store };
}

/** With no ids, a turn is one run of the agent, known by an object that all its calls share. It shares nothing. */
export function turnOfRun(token: unknown): Turn {
  if (!isObject(token)) return turnOf({});
  const turns = processWide("turns-of-runs.v1", () => new WeakMap<object, Turn>());
  const turn = turns.get(token) ?? turnOf({});
  turns.set(token, turn);
  return turn;
}

export function turnOf(ids: TurnIds): Turn {
  checkOptionNames("A turn", ids, ["owner", "turn", "store"]);
  if (ids.store !== undefined) checkStore(ids.store);
  const run = randomId();
  const id = Array.isArray(ids.turn) ? idOfMessage(lastUserMessage(ids.turn)) : idsText("turn", ids.turn);
  return { owner: idsText("owner", ids.owner) ?? run, id: id ?? run, run, store: ids.store };
}

/** Ids come from requests, so one may be absent. As in a scope, 42 and "42" are one id. */
export function idsText(name: string, ids: unknown): string | undefined {
  const texts = [ids].flat().map((id) => {
    if (id === undefined || id === null || id === "") return null;
    // A database's own kind of id, such as an ObjectId, has a text of its own.
    const hasText = isObject(id) ? typeof id.toString === "function" && !`${id}`.startsWith("[object ") : true;
    check(hasText && typeof id !== "function", name, "an id or a list of ids", id);
    return String(id);
  });
  return texts.some((text) => text !== null) ? JSON.stringify(texts) : undefined;
}

export function lastUserMessage(messages: unknown): Record<string, unknown> | undefined {
  const all = Array.isArray(messages) ? messages.filter(isObject) : [];
  return all.findLast(({ role, type }) => /^(user|human)$/.test(String(role ?? type)));
}

/** Its words count too, since some clients number their messages from one in each conversation. */
function idOfMessage(last: Record<string, unknown> | undefined): string | undefined {
  const id = idsText("A message's id", last?.id);
  if (!last || id === undefined) return undefined;
  const words: unknown = isObject(last.content) && "parts" in last.content ? last.content.parts : last.content;
  const text = [last.parts ?? words].flat().map((part) => (isObject(part) ? part.text : part));
  return `${id}:${digestOf(text).slice(0, 16)}`;
}
