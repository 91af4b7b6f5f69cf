// What all adapters share: whose call it is, and what the model is told.
import { isObject } from "../core/arguments.ts";
import { errorMessage } from "../core/error-text.ts";
import { WaitTimeoutError } from "../core/errors.ts";
import { isPlainObject } from "../core/kinds.ts";
import { warn } from "../core/warn.ts";
import type { Verdict } from "../effects/verdict.ts";
import { failed, unknown, type ToolResult } from "../results/result.ts";
import type { Store } from "../stores/store.ts";
import { tellsOfFailure } from "../workflows/answers.ts";
import { guardCall, type Call, type Ending } from "../workflows/call.ts";
import { runStep, type StepEnd } from "../workflows/step.ts";
import { stepVerdict } from "../workflows/step-verdict.ts";
import { currentTurn, turnOf, turnOfRun, type Turn, type TurnIds } from "../workflows/turn.ts";

export interface GuardToolsOptions {
  /** The names of the tools to guard. Default: all. */
  only?: readonly string[] | undefined;
  /** The tools that are one effect each, because their code has no steps, as with a third party's. `true`: all. */
  acts?: true | readonly string[] | undefined;
  /** For a set that is made for one turn, in place of `withTurn`. A function is asked at each call. */
  turn?: TurnIds["turn"] | (() => TurnIds["turn"]);
  /** With `turn`: whose it is. For an MCP server: what tells users apart, beside their requests' credentials. */
  owner?: TurnIds["owner"];
  /** Default: that of the turn, else that of `configure`. */
  store?: Store | undefined;
}

/** One call, as an adapter sees it. */
export interface ToolCall extends Pick<Call, "tool" | "input" | "run" | "callId" | "hasSeen" | "isPause" | "repeat"> {
  /** The turn by the framework's own ids, if it has any. */
  readonly ids?: TurnIds | undefined;
  /** An object that all calls in one run of the agent share. */
  readonly runToken?: unknown;
  /** Set where the protocol has no turns. */
  readonly owner?: string;
  /** Gives the guard's result to the model, by returning or throwing what this framework passes on. */
  say(result: ToolResult, cause: unknown): unknown;
  /** The answer with a notice in it. Undefined if its form has no room for one. */
  withNotice(answer: unknown, notice: string): unknown;
}

export const isGuarded = (name: string, { only }: GuardToolsOptions): boolean => only?.includes(name) ?? true;

export async function guardToolCall(call: ToolCall, options: GuardToolsOptions): Promise<unknown> {
  const { outcome, remark, stuckAt } = await runCall(call, options).catch((error: unknown): Ending => {
    if (!(error instanceof WaitTimeoutError)) throw error;
    return { stuckAt: { action: call.tool, state: "blocked", wasTried: false } };
  });
  const again = call.owner === undefined ? "call it again" : 'call it again with "repeat": true';
  const error = outcome && "error" in outcome ? outcome.error : undefined;
  if (stuckAt) return call.say(resultOf(stuckAt, error), error);
  if (outcome && !("answer" in outcome)) throw outcome.error;
  if (!remark) return outcome?.answer;

  const notice =
    remark === "repeated"
      ? `This was already done by an earlier call, so nothing was done now. Only if the user wants it a second time, ${again}.`
      : `An earlier call with other wording had an unknown outcome. That call has now been completed, as it was worded, and ` +
        `this one was not sent. Only if the user wants both, ${again}.`;
  const answer = outcome && call.withNotice(outcome.answer, notice);
  return (
    answer ??
    call.say({ ok: true, outcome: remark === "repeated" ? "unchanged" : "applied", message: notice }, undefined)
  );
}

async function runCall(call: ToolCall, options: GuardToolsOptions): Promise<Ending> {
  const { acts, store } = options;
  const { tool, owner } = call;
  const isOneEffect = acts === true || acts?.includes(tool);
  // Such a tool does not say why it failed, and a pause for a person is no end.
  const verdictOn = async (verdict: Verdict, answer: unknown): Promise<Verdict> => {
    if (call.isPause?.(answer)) return { state: "failed", error: "a pause" };
    const judged = await stepVerdict(verdict, answer);
    return verdict.state === "done" && tellsOfFailure(answer)
      ? { state: "unknown", error: "an error as its answer" }
      : judged;
  };
  const run = (input: unknown): unknown =>
    isOneEffect ? runStep({ action: tool, params: input }, () => call.run(input), verdictOn) : call.run(input);
  if (owner !== undefined) return guardCall({ ...call, run, owner, turn: undefined, store });

  const turn = ownTurn(options) ?? currentTurn() ?? (call.ids ? turnOf(call.ids) : turnOfRun(call.runToken));
  return guardCall({ ...call, run, owner: turn.owner, turn, store: store ?? turn.store });
}

const turnsOfSets = new WeakMap<GuardToolsOptions, Turn>();

/** All calls of one set are in one request. */
function ownTurn(options: GuardToolsOptions): Turn | undefined {
  const { owner, turn } = options;
  if (!("turn" in options)) return undefined;
  const first = turnsOfSets.get(options);
  if (first && typeof turn !== "function") return first;
  const now = turnOf({ owner, turn: typeof turn === "function" ? turn() : turn });
  if (first?.id === now.id) return first;
  turnsOfSets.set(options, now);
  return now;
}

function resultOf({ action, state, heldBackBy }: StepEnd, error: unknown): ToolResult {
  const cause = error !== undefined && error !== heldBackBy ? { error: errorMessage(error) } : {};
  const doubt = `It is not known whether "${action}" happened.`;
  if (state === "resendable")
    return unknown({
      ...cause,
      message: `${doubt} Call again with the same input: it will not act twice.`,
      safeToRetry: true,
    });
  if (state === "blocked")
    return unknown({
      ...cause,
      message: `${doubt} Do not call again, and do not work around it. Tell the user that someone must check.`,
    });
  // These messages are for the developer, and may name the store's address.
  warn(errorMessage(heldBackBy));
  if (state === "done")
    return unknown({
      message: `"${action}" has happened, but its result is lost, so the rest was not done. Do not call again.`,
    });
  return failed({
    error: `"${action}" was not run, because the record that stops duplicates cannot be kept. Tell the user.`,
  });
}

/** For the answers that are text, or an object that may have any fields. */
export function withNotice(answer: unknown, notice: string): unknown {
  if (typeof answer === "string") return `${answer}\n\n${notice}`;
  return isObject(answer) && isPlainObject(answer) && !("notice" in answer) ? { ...answer, notice } : undefined;
}

/** For frameworks that show the model an error's text, so that a tool's answers keep their type. */
export function throwResult(result: ToolResult, cause: unknown): never {
  throw new Error(JSON.stringify(result), { cause });
}

/** The same tool, of the same class, with some members replaced. */
export function toolWith<T extends object>(tool: T, members: object): T {
  const descriptors = { ...Object.getOwnPropertyDescriptors(tool), ...Object.getOwnPropertyDescriptors(members) };
  return Object.create(Object.getPrototypeOf(tool) as object | null, descriptors) as T;
}

/** Whether the messages that the model was given mention a call's id. */
export const seenIn =
  (messages: unknown) =>
  (callId: string): boolean =>
    JSON.stringify(messages ?? null).includes(JSON.stringify(callId));

export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

export type Members = Record<string, unknown>;
export type Method = (...values: unknown[]) => unknown;
export const membersOf = (value: unknown): Members => (isObject(value) ? value : {});
