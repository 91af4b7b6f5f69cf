// Tools with an `execute(input, context)`: the AI SDK's, which Cloudflare's agents use too, and Mastra's.
import { kindOf } from "../core/kinds.ts";
import { idOfLastMessage, turnOf } from "../workflows/turn.ts";
import { listOf, membersOf, textOf, toolWith, type Members, type Method } from "./members.ts";
import type { GuardToolsOptions } from "./options.ts";
import { isStream, Relay } from "./relay.ts";
import { inOwnFailure, throwResult, withNotice } from "./telling.ts";
import { guardToolCall, type ToolCall } from "./tool-call.ts";
import { seenIn, sinceUser, turnOfRun } from "./turn-of-call.ts";

type View = Pick<ToolCall, "turn" | "callId" | "hasSeen" | "isPause">;

export function guardExecute(name: string, tool: Members, options: GuardToolsOptions): Members {
  const original = tool.execute as Method;
  const hasFixedForm = tool.outputSchema !== undefined || tool.toModelOutput !== undefined;

  function execute(input: unknown, ...rest: unknown[]): unknown {
    const context = membersOf(rest[0]);
    const relay = new Relay();
    const answer = guardToolCall(
      {
        ...(context.agent ? mastraView(context) : aiSdkView(input, context)),
        tool: name,
        input,
        run(given) {
          const result = original.call(tool, given, ...rest);
          return isStream(result) ? relay.drain(result).then(() => relay.last) : result;
        },
        say: throwResult,
        inOwnFailure: hasFixedForm ? undefined : inOwnFailure,
        withNotice: hasFixedForm ? undefined : withNotice,
      },
      options,
    );
    return kindOf(original) === "AsyncGeneratorFunction" ? thenAnswer(relay, relay.until(answer)) : answer;
  }
  return toolWith(tool, { execute });
}

/** The last value is the tool's output. */
async function* thenAnswer(relay: Relay, values: AsyncGenerator<unknown, unknown>): AsyncGenerator<unknown> {
  const answer = yield* values;
  if (answer !== relay.last) yield answer;
}

const steps = new WeakMap<object, { length: number }>();

/** The calls of one step share their list of messages, and later steps hold the very inputs of earlier calls. */
function aiSdkView(input: unknown, { toolCallId, messages }: Members): View {
  const all = listOf(messages);
  // After an approval the list is the caller's own, which it may go on to extend.
  if (steps.get(all)?.length !== all.length) steps.set(all, { length: all.length });
  const recent = sinceUser(all);
  const inputs = recent.flatMap((message) => listOf(membersOf(message).content)).map((part) => membersOf(part).input);
  const turn = all.length > 0 ? turnOfRun([steps.get(all), input], inputs) : undefined;
  return { turn, callId: textOf(toolCallId), hasSeen: seenIn(recent) };
}

/** Mastra gives each message a new id unless it has one, and keeps a run's id while it is suspended. */
function mastraView({ agent: given, runId }: Members): View {
  const agent = membersOf(given);
  const { threadId, resourceId, getMessages, suspend } = agent;
  const history = listOf(typeof getMessages === "function" ? getMessages.call(agent) : undefined);
  const message = idOfLastMessage(history);
  const run = textOf(runId);
  const owner = threadId ? [textOf(resourceId) ?? "-", textOf(threadId)] : [run, message];
  // `suspend` returns, and the tool later runs from its top.
  let isSuspended = false;
  if (typeof suspend === "function")
    agent.suspend = (...values: unknown[]): unknown => ((isSuspended = true), suspend.apply(agent, values));
  return {
    turn: message === undefined ? undefined : turnOf({ owner, turn: history }, run && `${run}:${message}`),
    callId: textOf(agent.toolCallId),
    hasSeen: seenIn(sinceUser(history)),
    isPause: () => isSuspended,
  };
}
