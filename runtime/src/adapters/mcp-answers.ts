// Answers in MCP's shape, which the Claude Agent SDK's tools give too.
import type { ToolResult } from "../results/result.ts";
import { listOf, membersOf, toolWith, type Members, type Method } from "./members.ts";
import type { GuardToolsOptions } from "./options.ts";
import { adaptCall } from "./tool-call.ts";

export const MCP_ANSWERS = {
  // No `structuredContent`: a client would check it against the tool's own output schema.
  say: (result: ToolResult): Members => ({
    content: [{ type: "text", text: JSON.stringify(result) }],
    isError: !result.ok,
  }),
  withNotice(answer: unknown, text: string): Members {
    const { content, ...rest } = membersOf(answer);
    return { ...rest, content: [...listOf(content), { type: "text", text }] };
  },
};

export function guardHandler(name: string, tool: Members, options: GuardToolsOptions): Members {
  const handler = (input: unknown, extra: unknown): Promise<unknown> =>
    adaptCall(
      { ...MCP_ANSWERS, tool: name, input, run: (given) => (tool.handler as Method).call(tool, given, extra) },
      options,
    );
  return toolWith(tool, { handler });
}
