// Programs that a lock would harm, or would not cure.
import assert from "node:assert/strict";
import { assertLeft, stages } from "./stages.ts";

const RULE = "no-unversioned-decision";
const HEAD = `import fs from "node:fs/promises";\nimport { tool } from "ai";\nimport { z } from "zod";\n`;
const DRIVER = `import fs from "node:fs/promises";
  import { configure, memoryStore } from "surefoot-runtime";
  import * as tools from "../tools.ts";
  configure({ store: memoryStore() });\n`;

function assertStillReported(all) {
  for (const stage of [all.safe, all.unsafe]) {
    assert.ok(stage.reported.includes(RULE));
    assert.doesNotMatch(stage.text, /guardDecision/);
  }
}

describe("a file that tools read and write, before and after the fix", () => {
  it("lets a tool wait for another that writes the same file", async () => {
    const all = await stages(
      {
        "tools.ts": `${HEAD}import { EventEmitter, once } from "node:events";
export const answers = new EventEmitter();
export const ask = tool({ inputSchema: z.object({ id: z.string() }), execute: async ({ id }) => {
  const open = JSON.parse(await fs.readFile("questions.json", "utf8"));
  open[id] = true;
  await fs.writeFile("questions.json", JSON.stringify(open));
  const [answer] = await once(answers, id);
  return { id, answer };
} });
export const reply = tool({ inputSchema: z.object({ id: z.string(), answer: z.string() }), execute: async ({ id, answer }) => {
  const open = JSON.parse(await fs.readFile("questions.json", "utf8"));
  delete open[id];
  await fs.writeFile("questions.json", JSON.stringify(open));
  answers.emit(id, answer);
  return { id, remaining: Object.keys(open).length };
} });\n`,
      },
      `${DRIVER}await fs.writeFile("questions.json", "{}");
      tools.answers.once("newListener", () => setImmediate(() => tools.reply.execute({ id: "q", answer: "yes" })));
      report((await tools.ask.execute({ id: "q" })).answer);`,
    );
    assert.deepEqual([all.written.result, all.safe.result, all.unsafe.result], ["yes", "yes", "yes"]);
    assertStillReported(all);
  });

  it("does not queue one user behind another", async () => {
    const all = await stages(
      {
        "tools.ts": `${HEAD}export const addNote = tool({ inputSchema: z.object({ userId: z.string() }), execute: async ({ userId }) => {
  const file = \`notes-\${userId}.json\`;
  const notes = JSON.parse(await fs.readFile(file, "utf8"));
  notes.push("note");
  await fs.writeFile(file, JSON.stringify(notes));
  return { count: notes.length, pdf: await globalThis.render(notes) };
} });\n`,
      },
      `${DRIVER}const users = ["ann", "bob", "cy"];
      for (const user of users) await fs.writeFile(\`notes-\${user}.json\`, "[]");
      // No rendering ends until all have begun.
      const waiting = [];
      globalThis.render = () => new Promise((done) => waiting.push(done) === users.length && waiting.forEach((end) => end("pdf")));
      report((await Promise.all(users.map((userId) => tools.addNote.execute({ userId })))).length);`,
    );
    assert.deepEqual([all.written.result, all.safe.result, all.unsafe.result], [3, 3, 3]);
    assertStillReported(all);
  });

  it("still reports the update that a second process loses", async () => {
    const all = await stages(
      {
        "tools.ts": `${HEAD}export const register = tool({ inputSchema: z.object({ name: z.string() }), execute: async ({ name }) => {
  const all = JSON.parse(await fs.readFile("names.txt", "utf8"));
  all.push(name);
  await fs.writeFile("names.txt", JSON.stringify(all));
  return { count: all.length };
} });\n`,
      },
      `import { execFileSync } from "node:child_process";
      ${DRIVER}if (process.argv[2]) report(await tools.register.execute({ name: "second" }));
      await fs.writeFile("names.txt", "[]");
      // The second process comes between this one's read and its write.
      const { readFile } = fs;
      fs.readFile = async (...values) => {
        fs.readFile = readFile;
        const text = await readFile(...values);
        execFileSync(process.execPath, [...process.execArgv, process.argv[1], "second"]);
        return text;
      };
      await tools.register.execute({ name: "first" });
      report(JSON.parse(await fs.readFile("names.txt", "utf8")));`,
    );
    assert.deepEqual([all.written.result, all.unsafe.result], [["first"], ["first"]]);
    assertLeft(all.safe, RULE);
    assertStillReported(all);
  });
});
