// Tools with an `execute(input, context)`: the AI SDK's, which Cloudflare's agents use too, and Mastra's.
import { isObject } from "../core/arguments.ts";
import { kindOf } from "../core/kinds.ts";
import { lastUserMessage, type TurnIds } from "../workflows/turn.ts";
import { guardToolCall, membersOf, seenIn, textOf, throwResult, toolWith, withNotice } from "./tool-call.ts";
import type { GuardToolsOptions, Members, Method } from "./tool-call.ts";

type Emit = (value: unknown) => void;

export function guardExecute(name: string, tool: Members, options: GuardToolsOptions): Members {
  const original = tool.execute as Method;
  const hasFixedForm = tool.outputSchema !== undefined || tool.toModelOutput !== undefined;

  function call([input, context, ...rest]: unknown[], emit?: Emit): Promise<unknown> {
    const { toolCallId, messages, agent } = membersOf(context);
    const mastra = membersOf(agent);
    const history: unknown = typeof mastra.getMessages === "function" ? mastra.getMessages() : messages;
    return guardToolCall(
      {
        tool: name,
        input,
        ids: mastra.threadId ? ({ owner: [mastra.resourceId, mastra.threadId], turn: history } as TurnIds) : undefined,
        runToken: lastUserMessage(history),
        callId: textOf(toolCallId ?? mastra.toolCallId),
        hasSeen: seenIn(history),
        // Mastra's `suspend` returns nothing, and the tool later runs from its top.
        isPause: (answer) => answer === undefined && typeof mastra.suspend === "function",
        run: (given) => lastOf(original.call(tool, given, context, ...rest), emit),
        say: throwResult,
        withNotice: hasFixedForm ? () => undefined : withNotice,
      },
      options,
    );
  }

  const isStreaming = kindOf(original) === "AsyncGeneratorFunction";
  const execute = (...values: unknown[]): unknown => (isStreaming ? relay((emit) => call(values, emit)) : call(values));
  return toolWith(tool, { execute });
}

/** A generator's body runs in the context of whoever asks for its next value, so it is driven from inside the call. */
async function lastOf(answer: unknown, emit: Emit | undefined): Promise<unknown> {
  if (!isObject(answer) || !(Symbol.asyncIterator in answer)) return answer;
  let last: unknown;
  for await (last of answer as unknown as AsyncIterable<unknown>) emit?.(last);
  return last;
}

/** Yields each value as it comes, and then the answer, unless that was the last of them. */
async function* relay(work: (emit: Emit) => Promise<unknown>): AsyncGenerator<unknown> {
  const waiting: unknown[] = [];
  let wake = (): void => {};
  let isOver = false;
  const answer = work((value) => (waiting.push(value), wake()));
  const end = (): void => ((isOver = true), wake());
  answer.then(end, end);
  let last: unknown;
  while (!isOver || waiting.length > 0) {
    if (waiting.length > 0) yield (last = waiting.shift());
    else await new Promise<void>((resolve) => (wake = resolve));
  }
  if ((await answer) !== last) yield await answer;
}
