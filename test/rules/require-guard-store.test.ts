import assert from "node:assert/strict";
import { assertNoFix, itReports } from "./samples.ts";

const RULE = "require-guard-store";
const HEAD = `import { configure, guardDecision, guardEffect } from "surefoot-runtime"; import { Worker } from "bullmq";\n`;
const GUARD = `guardEffect({ action: "a", params: {}, scope: null }, run)`;
const inJob = (code, mark = "") => `${HEAD}new Worker("q", async () => { await ${code}; });${mark}`;
const MISSING = " // <- missing";
const CONFIGURE = `${HEAD}configure({ store });`;

describe(RULE, () => {
  describe("reports", () =>
    itReports(RULE, {
      "a guard": inJob(GUARD, MISSING),
      "a lock": inJob(`guardDecision({ action: "a", inputs: [], lock: "order" }, run)`, MISSING),
      "a file's guards once": `${inJob(GUARD, MISSING)}\nawait ${GUARD};`,
      "settings with no store": `${inJob(GUARD, MISSING)}\nconfigure({ storeTimeoutMs: 5 });`,
      "a store that only tests choose": {
        "main.ts": inJob(GUARD, MISSING),
        "main.test.ts": CONFIGURE,
        "package.json": "{}",
      },
    }));

  describe("leaves alone", () =>
    itReports(RULE, {
      "a store that another file chooses": { "main.ts": inJob(GUARD), "src/start.ts": CONFIGURE, "package.json": "{}" },
      "a store that a package of the program's own chooses": {
        "app/main.ts": `import "../setup/index.ts"; ${inJob(GUARD)}`,
        "app/package.json": "{}",
        "setup/index.ts": CONFIGURE,
        "setup/package.json": "{}",
      },
      "a guard's own store": inJob(`guardEffect({ action: "a", params: {}, store }, run)`),
      "settings that are out of sight": `${inJob(GUARD)} configure(settings);`,
      "a decision with no lock": inJob(`guardDecision({ action: "a", inputs: [] }, run)`),
      "a function whose callers are out of sight": `${HEAD}export const act = () => ${GUARD};`,
      "a library": { "main.ts": inJob(GUARD), "package.json": `{ "exports": "./main.ts" }` },
    }));

  it("shows the line to write", () =>
    assert.match(assertNoFix(RULE, inJob(GUARD)), /`surefoot init`.*configure\(\{ store/));
});
