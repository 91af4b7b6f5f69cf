import type { Sdk } from "../types.ts";

export const googleAi: Sdk = {
  name: "Gemini",
  packages: ["@google/genai", "@google/generative-ai", "@google-cloud/vertexai"],
  toolSets: /^mcpToTool$/,
  calls: [
    { match: /(^|\.)generateContent(Stream)?$/, does: "model", distinctive: true },
    { match: /\.sendMessage(Stream)?$/, does: "model" },
  ],
};
