// The function tools of OpenAI's Agents SDK, whose input arrives as JSON text.
import { parsed } from "../workflows/answers.ts";
import { membersOf, textOf, toolWith, type Members, type Method } from "./members.ts";
import type { GuardToolsOptions } from "./options.ts";
import { withNotice } from "./telling.ts";
import { adaptCall } from "./tool-call.ts";
import { seenIn, turnOfRun } from "./turn-of-call.ts";

/** The SDK makes one for each run. The context will not do alone, since a caller may give its own to two. */
const USAGE_RECORDER = Symbol.for("openai.agents.core.toolUsageRecorder");
const ON_PARSED = "openai.agents.functionToolParsedInputCallback";

export function guardFunctionTool(name: string, tool: Members, options: GuardToolsOptions): Members {
  // An agent as a tool has tools of its own to guard, and the SDK could not resume a copy of it.
  if (typeof tool.on === "function") return tool;

  function invoke(context: unknown, text: string, details: unknown): Promise<unknown> {
    const input = parsed(text) ?? text;
    const { toolCall } = membersOf(details);
    const recorder: unknown = Reflect.get(membersOf(details), USAGE_RECORDER);
    const { toJSON } = membersOf(context);
    return adaptCall(
      {
        tool: name,
        input,
        turn: toolCall ? turnOfRun([recorder ?? context]) : undefined,
        callId: textOf(membersOf(toolCall).callId),
        // A tool is not shown the run's history, but a call that was approved is part of it.
        hasSeen: (callId) => typeof toJSON === "function" && seenIn(membersOf(toJSON.call(context)).approvals)(callId),
        wasInputRefused: watchParsing(membersOf(details)),
        run: (given) =>
          (tool.invoke as Method).call(tool, context, given === input ? text : JSON.stringify(given), details),
        // A thrown error would end the run, and one from inside the tool has by now become "Please try again".
        say: (result) => JSON.stringify(result),
        withNotice: tool.outputSchema === undefined ? withNotice : undefined,
      },
      options,
    );
  }
  return toolWith(tool, { invoke });
}

/** The SDK answers a wrong input as it does any error, but tells its runner of one that it has parsed. */
function watchParsing(details: object): ((end: unknown) => boolean) | undefined {
  const hook = Object.getOwnPropertySymbols(details).find(({ description }) => description === ON_PARSED);
  if (!hook) return undefined;
  const onParsed = Reflect.get(details, hook) as Method;
  let isParsed = false;
  if (!Reflect.set(details, hook, (input: unknown) => ((isParsed = true), onParsed(input)))) return undefined;
  return (end) => !isParsed && !!textOf(end)?.startsWith("An error occurred while running the tool");
}
