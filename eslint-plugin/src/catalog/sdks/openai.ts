import type { Sdk } from "../types.ts";

export const openai: Sdk = {
  name: "OpenAI",
  packages: ["openai", "groq-sdk", "together-ai", "@mistralai/mistralai", "ollama"],
  calls: [
    { match: /(chat\.completions|responses)\.(create|parse|stream|runTools)$/, does: "model", distinctive: true },
    { match: /(^|\.)(createAndPoll|chat\.complete)$|^(default|Ollama)\.(chat|generate)$/, does: "model" },
  ],
  handlers: [
    {
      kind: "tool",
      call: /^zodFunction$/,
      at: "0.function",
      name: ["0.name"],
      definition: ["0"],
      inputSchema: ["0.parameters"],
    },
  ],
};
