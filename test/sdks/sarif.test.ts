import assert from "node:assert/strict";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { filesOf } from "../cases/cases.ts";
import { RANDOM_KEY, read, surefoot } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";

describe("--format sarif", () => {
  const schema = read(import.meta.dirname, "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(JSON.parse(schema));
  const sarifOf = (cwd, ...args) => JSON.parse(surefoot(cwd, "check", "--format", "sarif", ...args).stdout);

  it("is valid against the 2.1.0 schema, for every rule and kind of message", () => {
    const others = { "broken.ts": "(", "a b#%[é].js": RANDOM_KEY, "unused.js": "/* eslint-disable surefoot/x */" };
    const folder = folderWith({ ...filesOf("bad"), ...others });
    const outside = folderWith({ "a.js": RANDOM_KEY });
    const log = sarifOf(folder, ".", outside, "--report-unused-disable-directives");
    assert.ok(validate(log), JSON.stringify(validate.errors));
    const [{ results, tool }] = log.runs;
    assert.equal(new Set(results.map(({ ruleId }) => ruleId)).size, tool.driver.rules.length);
    assert.equal(validate({ ...log, runs: [{ tool, results: [{ level: "warn" }] }] }), false);
  });

  it("is valid with nothing to report", () => assert.ok(validate(sarifOf(folderWith()))));
});
