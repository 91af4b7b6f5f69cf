// LangChain's tools, in `createAgent`, a `ToolNode` or the user's own node.
import { kindOf } from "../core/kinds.ts";
import { turnOf, type Id, type Turn } from "../workflows/turn.ts";
import { listOf, membersOf, textOf, toolWith, type Members, type Method } from "./members.ts";
import type { GuardToolsOptions } from "./options.ts";
import { Relay } from "./relay.ts";
import { withNotice } from "./telling.ts";
import { adaptCall } from "./tool-call.ts";
import { seenIn, sinceUser, turnOfRun } from "./turn-of-call.ts";

export function guardLangChainTool(name: string, tool: Members, options: GuardToolsOptions): Members {
  const hasArtifact = tool.responseFormat === "content_and_artifact";

  // Below `invoke`, so the input is parsed, and the SDK still builds the message around the answer.
  const _call = (input: unknown, manager: unknown, config: unknown): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const { configurable, state, toolCall } = membersOf(config);
      const graph = membersOf(configurable);
      const messages = listOf(membersOf(state ?? membersOf(graph.__pregel_scratchpad).currentTaskInput).messages);
      const answer: Promise<unknown> = adaptCall(
        {
          tool: name,
          input,
          turn: toolCall ? turnInGraph(graph, messages) : undefined,
          callId: textOf(membersOf(toolCall).id),
          hasSeen: seenIn(sinceUser(messages)),
          isPause: (thrown) => membersOf(thrown).is_bubble_up === true,
          async run(given) {
            const result = await (tool._call as Method).call(tool, given, manager, config);
            if (kindOf(result) !== "AsyncGenerator") return result;
            const relay = new Relay();
            resolve(relay.until(answer));
            return await relay.drain(result as AsyncGenerator);
          },
          // A `ToolNode` would add "Please fix your mistakes" to a thrown error, and the retry middleware would try again.
          say: (result) => (hasArtifact ? [JSON.stringify(result), undefined] : JSON.stringify(result)),
          withNotice: hasArtifact ? undefined : withNotice,
        },
        options,
      );
      answer.then(resolve, reject);
    });
  return toolWith(tool, { _call });
}

/**
 * By the model's messages, which are new in each run and saved across an interrupt. A user's message will not do: the
 * graph writes an id into the caller's object, which may be sent again. Nor will a thread's id alone, often a constant.
 */
function turnInGraph(graph: Members, messages: readonly unknown[]): Turn | undefined {
  const isFromModel = ({ type }: Members): boolean => type === "ai";
  const answers = sinceUser(messages).map(membersOf).filter(isFromModel);
  const calling = answers.slice(answers.findLastIndex(({ tool_calls: calls }) => listOf(calls).length === 0) + 1);
  const [thread, task] = [graph.thread_id as Id, textOf(graph.__pregel_task_id)];
  // A node that keeps no messages in the state runs its whole turn itself.
  if (calling.length === 0) return task === undefined ? undefined : turnOf({ owner: task, turn: task }, task);
  const [first, id] = [textOf(messages.map(membersOf).find(isFromModel)?.id), textOf(calling[0]?.id)];
  if (thread && graph.__pregel_checkpointer && first && id) return turnOf({ owner: [thread, first], turn: id }, id);
  return turnOfRun(calling.slice(-1), calling);
}
