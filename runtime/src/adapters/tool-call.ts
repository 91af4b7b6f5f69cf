// What all adapters share: a call goes in, and what the model is to get comes out.
import { errorMessage } from "../core/error-text.ts";
import type { Verdict } from "../effects/verdict.ts";
import type { ToolResult } from "../results/result.ts";
import { tellsOfFailure, textsOf } from "../workflows/answers.ts";
import { guardCall, type Call } from "../workflows/call.ts";
import type { Ending } from "../workflows/run.ts";
import { runStep } from "../workflows/step.ts";
import { stepVerdict } from "../workflows/step-verdict.ts";
import { currentTurn, inTurn, type Turn } from "../workflows/turn.ts";
import { membersOf } from "./members.ts";
import type { GuardToolsOptions } from "./options.ts";
import { noticeOf, resultOf } from "./telling.ts";
import { turnOfCall } from "./turn-of-call.ts";

/** One call, as an adapter sees it. */
export interface ToolCall extends Pick<Call, "tool" | "input" | "run" | "callId" | "hasSeen" | "isPause" | "repeat"> {
  /** As far as the framework shows it. */
  readonly turn?: Turn | undefined;
  /** Set where the protocol has no turns. */
  readonly owner?: string;
  /** Whether the tool's own code never ran, where its error does not say so. */
  readonly wasInputRefused?: ((end: unknown) => boolean) | undefined;
  /** Gives the guard's result to the model, by returning or throwing what this framework passes on. */
  say(result: ToolResult, cause: unknown): unknown;
  /** Where `say` throws: the result inside the failure that the tool returned, if it did. */
  readonly inOwnFailure?: ((outcome: Ending["outcome"], result: ToolResult) => unknown) | undefined;
  /** The answer with a notice in it. Undefined if its form has no room for one. */
  readonly withNotice: ((answer: unknown, notice: string) => unknown) | undefined;
}

/** How MCP's SDKs and Mastra say that a tool's own code never ran. */
const INVALID_INPUT = /input validation (error|failed)|MCP error -32602: (Invalid|Tool)/i;

export async function adaptCall(call: ToolCall, options: GuardToolsOptions): Promise<unknown> {
  const { outcome, remark, stuckAt } = await runCall(call, options);
  if (stuckAt) {
    const result = resultOf(stuckAt, outcome);
    return call.inOwnFailure?.(outcome, result) ?? call.say(result, outcome?.error ?? stuckAt.heldBackBy);
  }
  if (outcome && !("answer" in outcome)) throw outcome.error;
  if (!remark) return outcome?.answer;
  const message = noticeOf(remark, call.owner === undefined);
  const result = { ok: true, outcome: remark === "repeated" ? "unchanged" : "applied", message } as const;
  return (outcome && call.withNotice?.(outcome.answer, message)) ?? call.say(result, undefined);
}

function runCall(call: ToolCall, options: GuardToolsOptions): Promise<Ending> {
  const { acts, store } = options;
  const run = acts === true || acts?.includes(call.tool) ? asOneStep(call) : call.run;
  if (call.owner !== undefined) return guardCall({ ...call, run, owner: call.owner, turn: undefined, store });
  const turn = turnOfCall(options, call.turn);
  const guard = (): Promise<Ending> => guardCall({ ...call, run, owner: turn.owner, turn, store: turn.store });
  // The option stands for `withTurn`, so keys inside the tool get their scope from it.
  return "turn" in options && !currentTurn() ? inTurn(turn, guard) : guard();
}

/** Such a tool does not say whether it acted before it failed, and a pause for a person is no end. */
function asOneStep({ tool, run, isPause, wasInputRefused }: ToolCall): Call["run"] {
  async function verdictOn(verdict: Verdict, end: unknown): Promise<Verdict> {
    if (isPause?.(end)) return { state: "failed", error: "a pause" };
    if (verdict.state === "done" && !tellsOfFailure(end)) return verdict;
    const words = [...textsOf(end), membersOf(end).message && errorMessage(end)].join();
    if (INVALID_INPUT.test(words) || wasInputRefused?.(end)) return { state: "failed", error: "an invalid input" };
    return verdict.state === "done" ? { state: "unknown", error: "an error as its answer" } : stepVerdict(verdict, end);
  }
  return (input) => runStep({ action: tool, params: input }, () => run(input), verdictOn);
}
