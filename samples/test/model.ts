import { customProvider, type GenerateTextResult, type ToolSet } from "ai";
import { MockLanguageModelV3 } from "ai/test";

export interface Conversation {
  /** The user's message. */
  message: string;
  /** What the tools have answered so far. One that threw has `{ error }`. */
  results: { tool: string; value: Record<string, unknown> }[];
  inputNamesOf(tool: string): string[];
}

type Move = string | { tool: string; input: Record<string, unknown> };

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** Puts a script in place of the model that the samples name. The rest of the AI SDK is real. */
export function scriptModel(script: (conversation: Conversation) => Move): void {
  const model = new MockLanguageModelV3({
    async doGenerate({ prompt, tools = [] }) {
      const texts = prompt.flatMap(({ role, content }) => (role === "user" ? content : []));
      const answers = prompt.flatMap(({ role, content }) => (role === "tool" ? content : []));
      const move = script({
        message: texts.map((part) => (part.type === "text" ? part.text : "")).join(""),
        results: answers.flatMap((part) => {
          if (part.type !== "tool-result" || !("value" in part.output)) return [];
          const { type, value } = part.output;
          return [
            { tool: part.toolName, value: (type === "json" ? value : { error: value }) as Record<string, unknown> },
          ];
        }),
        inputNamesOf: (name) =>
          tools.flatMap((tool) =>
            tool.name === name && tool.type === "function" ? Object.keys(tool.inputSchema.properties ?? {}) : [],
          ),
      });
      if (typeof move === "string") {
        return {
          content: [{ type: "text", text: move }],
          finishReason: { unified: "stop", raw: "" },
          usage,
          warnings: [],
        };
      }
      const call = { toolCallId: crypto.randomUUID(), toolName: move.tool, input: JSON.stringify(move.input) };
      return {
        content: [{ type: "tool-call", ...call }],
        finishReason: { unified: "tool-calls", raw: "" },
        usage,
        warnings: [],
      };
    },
  });
  globalThis.AI_SDK_DEFAULT_PROVIDER = customProvider({ languageModels: { "openai/gpt-5": model } });
}

/** What an agent's turn claims: the last answer of the tool that writes. If it never called that, it changed nothing. */
export function lastAnswer(turn: GenerateTextResult<ToolSet, never>, tool: string): unknown {
  const last = turn.steps
    .flatMap(({ content }) => content)
    .findLast((part) => (part.type === "tool-result" || part.type === "tool-error") && part.toolName === tool);
  if (last?.type === "tool-error") throw last.error;
  return last?.type === "tool-result" ? last.output : { outcome: "unchanged", message: turn.text };
}
