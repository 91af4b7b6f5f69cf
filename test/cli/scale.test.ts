import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { jobFor } from "../../eslint-plugin/src/cli/job.ts";
import { findTargets } from "../../eslint-plugin/src/cli/targets.ts";
import { folderWith } from "../project/folder.ts";
import { checkJson, checkout, KEY_FROM_HELPER, PROSE_RESULT, RANDOM_KEY, surefoot } from "./command.ts";

const numbered = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, at) => make(at)));
const rulesIn = (results) => results.flatMap(({ messages }) => messages.map(({ ruleId }) => ruleId));

describe("a large project", () => {
  it("gives the same report on several threads as on one", () => {
    const kinds = [KEY_FROM_HELPER["tool.js"], PROSE_RESULT, "(", "const = 1", RANDOM_KEY];
    const folder = folderWith({
      ...numbered(1200, (at) => [`${at}.js`, kinds[at % kinds.length]]),
      "keys.js": KEY_FROM_HELPER["keys.js"],
      "surefoot.config.json": '{ "rules": { "require-structured-result": "error" } }',
    });
    surefoot(folder, "baseline", "999.js");
    const [one, three] = ["1", "3"].map((threads) =>
      surefoot(folder, "check", "--format", "json", "--threads", threads, "--no-cache"),
    );
    assert.equal(rulesIn(JSON.parse(one.stdout)).length, 1199);
    assert.ok(three.stdout === one.stdout);
  });

  it("has a further thread check its own batches, and those that the others have left", async () => {
    const folder = folderWith(numbered(33, (at) => [`${100 + at}.js`, RANDOM_KEY]));
    const job = jobFor(findTargets([folder], { baseline: false }), { preset: "strict" }, 2);
    const thread = new Worker(join(checkout, "dist/thread.js"), { execArgv: [], workerData: { job, thread: 1 } });
    const [{ batches }] = await once(thread, "message");
    assert.equal(rulesIn(batches.flatMap(({ results }) => results.map(({ report }) => report))).length, 33);
  });

  it("passes over no file whose fault comes through its imports", () => {
    const folder = folderWith({
      "client.js": `import { Pool } from "pg"; export const pool = new Pool();`,
      "notes.js": `import { pool } from "./client.js";
        export const load = async (id) => (await pool.query("SELECT * FROM notes WHERE id = $1", [id])).rows[0];
        export const keep = (id, body) => pool.query("UPDATE notes SET body = $2 WHERE id = $1", [id, body]);`,
      "index.js": `export * from "./cycle.js"; export { load as open, keep } from "./notes.js";`,
      "cycle.js": `export * from "./index.js";`,
      "shorten.js": `import { generateText } from "ai"; import { keep, open } from /* all */ "./cycle.js";
        export async function shorten(id) {
          const note = await open(id);
          const { text } = await generateText({ prompt: note.body });
          await keep(id, text);
        }`,
      "work.js": `import { tool } from "ai"; import { keep } from "./index.js";
        tool({ execute: async ({ id }) => {\nkeep(id, "");\nreturn { id }; } });`,
    });
    assert.deepEqual(rulesIn(checkJson(folder)), ["surefoot/no-unversioned-decision", "surefoot/no-dropped-action"]);
  });

  it("follows thousands of re-exports, and ends on a cycle of them", () => {
    const link = (at) => [
      `${at}.js`,
      `export ${at % 2 ? "*" : "{ newKey }"} from "./${at + 1}.js"; export * from "./0.js";`,
    ];
    const main = KEY_FROM_HELPER["tool.js"].replace("./keys.js", "./0.js");
    const chain = { "main.js": main, ...numbered(4000, link) };
    const found = (last) => rulesIn(checkJson(folderWith({ ...chain, "4000.js": last }), "main.js"));
    assert.deepEqual(found(KEY_FROM_HELPER["keys.js"]), ["surefoot/no-random-idempotency-key"]);
    assert.deepEqual(found('export * from "./0.js";'), []);
  });
});
