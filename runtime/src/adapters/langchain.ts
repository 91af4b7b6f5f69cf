// LangChain's tools, in `createAgent`, a `ToolNode` or the user's own node.
import { isObject } from "../core/arguments.ts";
import { lastUserMessage, type TurnIds } from "../workflows/turn.ts";
import { guardToolCall, membersOf, seenIn, textOf, toolWith, withNotice } from "./tool-call.ts";
import type { GuardToolsOptions, Members, Method } from "./tool-call.ts";

export function guardLangChainTool(name: string, tool: Members, options: GuardToolsOptions): Members {
  const hasArtifact = tool.responseFormat === "content_and_artifact";

  // Below `invoke`, so the input is parsed, and the SDK still builds the message around the answer.
  function _call(input: unknown, manager: unknown, config: unknown): Promise<unknown> {
    const { configurable, state, toolCall } = membersOf(config);
    const { thread_id: thread, __pregel_scratchpad: scratchpad } = membersOf(configurable);
    const { messages } = membersOf(state ?? membersOf(scratchpad).currentTaskInput);
    return guardToolCall(
      {
        tool: name,
        input,
        ids: thread && messages ? ({ owner: thread, turn: messages } as TurnIds) : undefined,
        runToken: lastUserMessage(messages),
        callId: textOf(membersOf(toolCall).id),
        hasSeen: seenIn(messages),
        isPause: (thrown) => isObject(thrown) && thrown.is_bubble_up === true,
        run: (given) => (tool._call as Method).call(tool, given, manager, config),
        // A `ToolNode` would add "Please fix your mistakes" to a thrown error, and the retry middleware would try again.
        say: (result) => (hasArtifact ? [JSON.stringify(result), undefined] : JSON.stringify(result)),
        withNotice: hasArtifact ? () => undefined : withNotice,
      },
      options,
    );
  }
  return toolWith(tool, { _call });
}
