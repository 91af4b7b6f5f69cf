import assert from "node:assert/strict";
import { folderWith } from "../project/folder.ts";
import { SAFE_KEY, surefoot } from "./command.ts";
import { toolThat } from "./shop.ts";

const MISSING = /uses `ai`, but no tool handler was found/;

describe("what a run says that it covered", () => {
  const folder = folderWith({
    "tools.js": `import { tool } from "ai";\nimport { act } from "./helper.js";\n${toolThat("await act(id);", "a")}${toolThat("await act(id);", "b")}`,
    "helper.js": 'import bank from "bank";\nexport const act = async (id) => { await bank.frob(id); };',
    "job.js": SAFE_KEY,
    "broken.js": "(",
    "old/a.js": "",
    "surefoot.config.json": '{ "ignores": ["old"] }',
  });
  const line = "Covered 2 tools and 1 job. Not covered: 1 call not traced, 1 file not read, 1 path in `ignores`.\n";

  it("is in each format for people, and in `baseline`", () => {
    for (const format of ["pretty", "short", "markdown", "github"])
      assert.ok(surefoot(folder, "check", "--format", format).stdout.includes(line), format);
    assert.match(surefoot(folderWith({ "job.js": SAFE_KEY }), "baseline").stdout, /^Covered 0 tools and 1 job\./);
  });

  it("leaves the arrays as they are, and is data in SARIF", () => {
    for (const format of ["json", "gitlab"]) {
      const { stdout, stderr } = surefoot(folder, "check", "--format", format);
      assert.deepEqual([Array.isArray(JSON.parse(stdout)), stderr], [true, line]);
    }
    assert.deepEqual(JSON.parse(surefoot(folder, "check", "--format", "sarif").stdout).runs[0].properties.coverage, {
      ...{ tools: 2, jobs: 1, routes: 0, toolSets: 0 },
      ...{ untracedCalls: 1, unreadFiles: 1, ignoredPaths: 1, sdksWithoutTools: [] },
    });
  });

  it("counts a job once, where one file has it and another registers it", () => {
    const files = {
      "pay.ts": 'import type { Job } from "bullmq";\nexport default async function pay(job: Job) {}',
      "main.ts": 'import { Worker } from "bullmq";\nimport pay from "./pay.ts";\nnew Worker("pay", pay);',
    };
    assert.match(surefoot(folderWith(files), "check").stdout, /^Covered 0 tools and 1 job\./);
  });

  it("counts an import that cannot be read", () => {
    const files = {
      "a.js": 'import { tool } from "ai";\nimport { act } from "./b.js";\n' + toolThat("await act(id);"),
      "b.js": "(",
    };
    assert.match(surefoot(folderWith(files), "check", "a.js").stdout, /1 file not read/);
  });

  it("counts tools as `surefoot tools` does, also with every rule off", () => {
    const dispatcher = `/* eslint-disable */\nserver.setRequestHandler(CallToolRequestSchema, async ({ params: { name } }) => {
      switch (name) { case "a": return 1; case "b": return 2; case "c": return 3; } });`;
    const own = folderWith({ "a.js": dispatcher });
    assert.match(surefoot(own, "tools").stdout, /^3 tools:/m);
    assert.match(surefoot(own, "check").stdout, /^Covered 3 tools and 0 jobs\. No untraced calls, no unread files\.$/m);
  });

  for (const [how, files] of Object.entries({
    imported: { "a.js": 'import { generateText } from "ai";' },
    required: { "a.js": 'require("ai/rsc");' },
    "a dependency": { "src/a.js": "", "package.json": '{ "dependencies": { "ai": "6", "zod": "4" } }' },
  })) {
    it(`tells of an agent SDK that is ${how}, where no tool is found`, () => {
      const own = folderWith(files);
      const { stdout, status } = surefoot(own, "check");
      assert.deepEqual([MISSING.test(stdout), status], [true, 0]);
      assert.match(surefoot(own, "tools").stdout, MISSING);
      assert.match(surefoot(own, "check", "--format", "github").stdout, /^::notice title=surefoot::The project uses/);
    });
  }

  it("tells of no SDK where there is none, or a tool", () => {
    for (const own of [folder, folderWith({ "a.js": SAFE_KEY })])
      assert.doesNotMatch(surefoot(own, "check").stdout, /no tool handler/);
  });
});
