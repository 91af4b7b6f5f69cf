import { check, checkFunction, checkOptionNames, isObject } from "../core/arguments.ts";
import { callChainSlot, neededSlot } from "../core/call-chain.ts";
import { randomId } from "../core/crypto.ts";
import { ambientScope, withIntentScope } from "../keys/scope.ts";
import { checkStore, type Store } from "../stores/store.ts";
import { digestOf } from "./gist.ts";

/** A database's own kind of id, such as an ObjectId, has a text of its own. */
export type Id = string | number | bigint | { toHexString(): string } | null | undefined;

export interface TurnIds {
  /** Whose turn it is: the user and the conversation. Owners share nothing. If one is empty, nothing outlives this run. */
  owner?: Id | readonly Id[];
  /** The id of the user's message, or the messages themselves. With no id, a resent request counts as a new turn. */
  turn?: Id | readonly unknown[];
  /** Default: that of `configure`. */
  store?: Store | undefined;
}

export interface Turn {
  readonly owner: string;
  readonly id: string;
  /** This request for the turn. A resend or an approval is another. It stands in for an owner or id that is missing. */
  readonly run: string;
  readonly store: Store | undefined;
}

const SLOT = "turn.v1";
type Ambient = { readonly turn: Turn; readonly scope: string };

/** Runs one turn of an agent. Guarded tools that it calls act once in it, however often the turn is sent. */
export function withTurn<T>(ids: TurnIds, run: () => T): T {
  checkFunction("The second argument of withTurn", run);
  return inTurn(turnOf(ids), run);
}

/** Whether another request can be in this turn too. */
export const isLasting = ({ owner, id, run }: Turn): boolean => owner !== run && id !== run;

/** A turn is also a scope for keys, but one that no resend has must not replace one that it may have. */
export function inTurn<T>(turn: Turn, run: () => T): T {
  const scope = (isLasting(turn) ? undefined : ambientScope()) ?? `${turn.owner}:${turn.id}`;
  return neededSlot<Ambient>(SLOT).run({ turn, scope }, () => withIntentScope(scope, run));
}

/** That of `withTurn`, or else the scope of `withIntentScope`, which says the same in one id. */
export function currentTurn(): Turn | undefined {
  const [ambient, scope] = [callChainSlot<Ambient>(SLOT)?.getStore(), ambientScope()];
  if (scope === undefined || scope === ambient?.scope) return ambient?.turn;
  // An inner scope need not name the user, as the turn around it does.
  const owner = JSON.stringify([ambient?.turn.owner ?? null, scope]);
  return { owner, id: "scope", run: ambient?.turn.run ?? "any", store: ambient?.turn.store };
}

export function turnOf(ids: TurnIds, run = randomId()): Turn {
  checkOptionNames("A turn", ids, ["owner", "turn", "store"]);
  if (ids.store !== undefined) checkStore(ids.store);
  const { turn } = ids;
  const id = Array.isArray(turn) && turn.some(isMessage) ? idOfLastMessage(turn) : idsText("turn", turn);
  return { owner: idsText("owner", ids.owner) ?? run, id: id ?? run, run, store: ids.store };
}

/** Undefined if any id is missing, since the rest could be another's too. As in a scope, 42 and "42" are one id. */
export function idsText(name: string, ids: unknown): string | undefined {
  const texts = [ids].flat().map((id) => {
    const hasText = !isObject(id) || (typeof id.toString === "function" && !`${id}`.startsWith("[object "));
    check(hasText && typeof id !== "function", name, "an id or a list of ids", id);
    return Number.isNaN(id) ? "" : String(id ?? "");
  });
  return texts.length > 0 && !texts.includes("") ? JSON.stringify(texts) : undefined;
}

const isMessage = (value: unknown): boolean => Array.isArray(value) || (isObject(value) && !("toHexString" in value));

export const isFromUser = (message: unknown): message is Record<string, unknown> =>
  isObject(message) && /^(user|human)$/.test(String(message.role ?? message.type));

/** Its words count too, since an edit keeps the id, and some clients number their messages from one. */
export function idOfLastMessage(messages: readonly unknown[]): string | undefined {
  const last = messages.findLast(isFromUser);
  if (!last || !/^(string|number)$/.test(typeof last.id) || last.id === "") return undefined;
  const words: unknown = isObject(last.content) && "parts" in last.content ? last.content.parts : last.content;
  const text = [last.parts ?? words].flat().map((part) => (isObject(part) ? part.text : part));
  return `${JSON.stringify([`${last.id}`])}:${digestOf(text).slice(0, 16)}`;
}
