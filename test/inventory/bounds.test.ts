import assert from "node:assert/strict";
import { surefoot } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";

describe("the inventory", () => {
  it("ends on a text that is built from itself many times over", () => {
    const steps = "text = text ?? format(text);\n".repeat(60);
    const code = `import { tool } from "ai"; tool({ execute: async () => { let text = format(); ${steps} return text; } });`;
    assert.match(surefoot(folderWith({ "a.js": code }), "tools").stdout, /^1 tool: /m);
  });
});
