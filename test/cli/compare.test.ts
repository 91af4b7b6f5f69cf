import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { folderWith } from "../project/folder.ts";
import { checkout, RANDOM_KEY } from "./command.ts";

describe("npm run compare", () => {
  it("lists the findings gained and lost, and counts them by rule", () => {
    const folder = folderWith({ "repos/shop/a.js": RANDOM_KEY, "repos/notes.txt": "" });
    const old = [
      {
        filePath: join(folder, "repos/shop/a.js"),
        messages: [{ ruleId: "surefoot/old", line: 1, column: 2, message: "Gone." }],
      },
    ];
    const base = join(folderWith({ "cli.js": `console.log(${JSON.stringify(JSON.stringify(old))})` }), "cli.js");
    const args = [join(folder, "repos"), "--base", base, "--head", join(checkout, "dist/cli.js")];
    const { stdout } = spawnSync(process.execPath, [join(checkout, "scripts/compare.mjs"), ...args], {
      encoding: "utf8",
    });
    assert.match(stdout, /^- shop.a\.js:1:2 old {2}Gone\.\n\+ shop.a\.js:11:\d+ no-random-idempotency-key {2}`crypto/);
    assert.match(stdout, /old +│ +1 +│ +0 +│ +0 +│ +1 +│ +0 /);
    assert.match(stdout, /no-random-idempotency-key +│ +0 +│ +1 +│ +1 +│ +0 +│ +1 /);
  });
});
