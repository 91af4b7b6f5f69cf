// Tools with an `execute(input, context)`: the AI SDK's, which Cloudflare's agents use too, and Mastra's.
import { kindOf } from "../core/kinds.ts";
import { digestOf } from "../workflows/gist.ts";
import { idOfLastMessage, isFromUser, turnOf } from "../workflows/turn.ts";
import { listOf, membersOf, textOf, toolWith, type Members, type Method } from "./members.ts";
import type { GuardToolsOptions } from "./options.ts";
import { isStream, Relay } from "./relay.ts";
import { inOwnFailure, throwResult, withNotice } from "./telling.ts";
import { adaptCall, type ToolCall } from "./tool-call.ts";
import { seenIn, sinceUser, turnOfRun } from "./turn-of-call.ts";

type View = Pick<ToolCall, "turn" | "callId" | "hasSeen" | "isPause">;

export function guardExecute(name: string, tool: Members, options: GuardToolsOptions): Members {
  const original = tool.execute as Method;
  const isReworded = (tool.toModelOutput ?? tool.experimental_toToolResultContent) !== undefined;
  const isBeforeVersion5 = tool.parameters !== undefined && tool.inputSchema === undefined;

  function execute(first: unknown, ...rest: unknown[]): unknown {
    const context = membersOf(rest[0]);
    const wrapper = wrapperOf(first);
    const input = wrapper ? wrapper.context : first;
    // Mastra 0 does not check an output, and there and in the AI SDK 4 a throw may end the whole run.
    const hasFixedForm = isReworded || (tool.outputSchema !== undefined && !wrapper);
    const mustReturn = (wrapper || isBeforeVersion5) && !isReworded;
    const relay = new Relay();
    const answer = adaptCall(
      {
        ...(wrapper
          ? oldMastraView(wrapper, context)
          : context.agent
            ? mastraView(context)
            : aiSdkView(input, context)),
        tool: name,
        input,
        run(given) {
          const result = original.call(tool, wrapper ? { ...wrapper, context: given } : given, ...rest);
          return isStream(result) ? relay.drain(result).then(() => relay.last) : result;
        },
        say: mustReturn ? (result) => result : throwResult,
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
  const inputs = recent
    .flatMap((message) => listOf(membersOf(message).content))
    .map(membersOf)
    .map((part) => part.input ?? part.args);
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

/** Mastra 0 passes the input as `context`, beside the run's ids and its own objects. */
function wrapperOf(first: unknown): Members | undefined {
  const members = membersOf(first);
  return ["context", "mastra", "runId"].every((name) => name in members) ? members : undefined;
}

/** A caller may give each run the same id, so the thread and the user's words count too. */
function oldMastraView({ runId, resourceId, threadId }: Members, { toolCallId, messages }: Members): View {
  const all = listOf(messages);
  const said = all.filter(isFromUser).map(({ content }) => content);
  const run = textOf(runId) && digestOf([runId, resourceId, threadId, said]);
  return { turn: run ? turnOf({}, run) : undefined, callId: textOf(toolCallId), hasSeen: seenIn(sinceUser(all)) };
}
