import type { Sdk } from "../types.ts";

export const genkit: Sdk = {
  name: "Genkit",
  packages: ["genkit", "@genkit-ai/*"],
  calls: [{ match: /^genkit\.generate(Stream)?$/, does: "model" }],
  handlers: [
    {
      kind: "tool",
      call: /(^|\.)(defineTool|dynamicTool)$|^(genkit\.)?tool$/,
      at: "-1",
      name: ["0.name", "1.name"],
      definition: ["0", "1"],
      inputSchema: ["0.inputSchema", "1.inputSchema"],
      result: "value",
      throwEndsRun: true,
      suspends: { by: ["1.interrupt"], resumed: /^resumed$/ },
    },
  ],
};
