// A loop that runs a model's tool calls itself, with no framework in between.
import { check, checkFunction, checkOptionNames, isObject } from "../core/arguments.ts";
import { isPlainObject } from "../core/kinds.ts";
import { parsed } from "../workflows/answers.ts";
import { currentTurn, turnOf, type Turn, type TurnIds } from "../workflows/turn.ts";
import { throwResult, withNotice } from "./telling.ts";
import { adaptCall, type ToolCall } from "./tool-call.ts";

/** What `newTurn` gives. */
export interface LoopTurn {
  readonly ids: TurnIds;
  readonly turn: Turn;
}

export interface LoopCall<Input = unknown> {
  /** Default: that of `withTurn` or `guardJob`. */
  turn?: LoopTurn | undefined;
  /** The name that the model called it by. */
  tool: string | undefined;
  /** All that the model gave, as a value or as JSON text. */
  input: Input;
  /** The tool is one effect, because its code has no steps, as with a third party's. */
  acts?: boolean | undefined;
}

/** One turn of a loop: all that the model does for one message. With no ids it shares nothing with any other. */
export function newTurn(given: TurnIds = {}): LoopTurn {
  turnOf(given);
  // The loop goes on to add to its messages.
  const ids = Array.isArray(given.turn) ? { ...given, turn: [...given.turn] } : { ...given };
  return { ids, turn: currentTurn() ?? turnOf({}) };
}

/**
 * Makes one call of a tool a small workflow, as `guardTools` does for a framework. `run` must use the input that it is
 * given: after a doubt, that is the earlier call's.
 */
export function guardToolCall<Input, T>(call: LoopCall<Input>, run: (input: Input) => Promise<T>): Promise<T>;
export function guardToolCall<Input, T>(call: LoopCall<Input>, run: (input: Input) => T): Promise<Awaited<T>>;
export async function guardToolCall(call: LoopCall, run: (input: unknown) => unknown): Promise<unknown> {
  checkOptionNames("A tool call", call, ["turn", "tool", "input", "acts"]);
  checkFunction("The second argument of guardToolCall", run);
  const { turn, tool = "", acts } = call;
  check(turn === undefined || (isObject(turn) && isObject(turn.turn)), "turn", "what newTurn gives", turn);
  if (!turn && !currentTurn())
    throw new TypeError("guardToolCall needs a turn. Before the loop, add `const turn = newTurn()`, and pass it.");

  // A model spaces and orders its JSON anew on each try.
  const fields = typeof call.input === "string" ? parsed(call.input) : undefined;
  const input = isObject(fields) ? fields : call.input;
  const asWritten = (value: unknown): unknown =>
    value === input ? call.input : input === fields ? JSON.stringify(value) : value;
  return await adaptCall(
    {
      tool: String(tool),
      input,
      turn: turn?.turn,
      run: (value) => run(asWritten(value)),
      say: throwResult,
      inOwnFailure,
      withNotice: (answer, notice) => withNotice(answer, notice) ?? answer,
    },
    { ...turn?.ids, acts: acts === true || undefined },
  );
}

/** A loop whose tools never throw has no `catch`. So an answer stays an answer, where its type has room for the result. */
const inOwnFailure: ToolCall["inOwnFailure"] = (outcome, result) => {
  const answer = outcome && "answer" in outcome ? outcome.answer : undefined;
  if (typeof answer === "string") return JSON.stringify(result);
  return isObject(answer) && isPlainObject(answer) ? { ...answer, ...result } : undefined;
};
