import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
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
      surefoot(folder, "check", "--format", "json", "--threads", threads),
    );
    assert.equal(rulesIn(JSON.parse(one.stdout)).length, 1199);
    assert.ok(three.stdout === one.stdout);
  });

  it("has threads that really check files", () => {
    const folder = folderWith({ "a.js": RANDOM_KEY });
    const job = { files: [{ path: join(folder, "a.js"), looseRoot: folder }], options: { preset: "strict" } };
    const script = `new worker_threads.Worker(process.argv[1], { execArgv: [], workerData: { ...${JSON.stringify(job)}, taken: new Int32Array(1) } })
      .on("message", ([batch]) => console.log(batch.reports[0].messages[0].ruleId))`;
    const { stdout } = spawnSync(process.execPath, ["--eval", script, join(checkout, "dist/thread.js")], {
      encoding: "utf8",
    });
    assert.equal(stdout, "surefoot/no-random-idempotency-key\n");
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
