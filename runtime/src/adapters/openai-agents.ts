// The function tools of OpenAI's Agents SDK, whose input arrives as JSON text.
import { parsed } from "../workflows/answers.ts";
import { guardToolCall, membersOf, textOf, toolWith, withNotice } from "./tool-call.ts";
import type { GuardToolsOptions, Members, Method } from "./tool-call.ts";

export function guardFunctionTool(name: string, tool: Members, options: GuardToolsOptions): Members {
  function invoke(context: unknown, text: string, details: unknown): Promise<unknown> {
    const input = parsed(text) ?? text;
    return guardToolCall(
      {
        tool: name,
        input,
        runToken: context,
        callId: textOf(membersOf(membersOf(details).toolCall).callId),
        run: (given) =>
          (tool.invoke as Method).call(tool, context, given === input ? text : JSON.stringify(given), details),
        // A thrown error would end the run, and one from inside the tool has by now become "Please try again".
        say: (result) => JSON.stringify(result),
        withNotice: tool.outputSchema === undefined ? withNotice : () => undefined,
      },
      options,
    );
  }
  return toolWith(tool, { invoke });
}
