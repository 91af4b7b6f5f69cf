import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import {
  checkJson,
  checkout,
  KEY_FROM_HELPER,
  PROSE_RESULT,
  RANDOM_KEY,
  read,
  surefoot,
  SAFE_KEY,
  WITH_RUNTIME,
} from "./command.ts";

const report = (folder, format) => surefoot(folder, "check", "--format", format).stdout;
const sarifRun = (folder) => JSON.parse(report(folder, "sarif")).runs[0];
const inRepository = (files) => folderWith({ ".git/HEAD": "", ...files });

const ODD_NAME = "::a, 100% #1\n::error::é.js";
const ODD_CODE = RANDOM_KEY.replace("crypto.randomUUID()", "'[x](1){0}##[error]%0A\x1b' + Math.random()").replace(
  "tool({",
  'tool({ name: "\\n::stop-commands::x",',
);

describe("--format sarif", () => {
  it("gives the rule's help, the chain across files, and a fix that does what `fix` does", () => {
    const folder = inRepository({
      "app/tool.js": KEY_FROM_HELPER["tool.js"],
      "app/keys.js": KEY_FROM_HELPER["keys.js"],
    });
    const { tool, results } = sarifRun(join(folder, "app"));
    const [{ ruleId, ruleIndex, level, locations, codeFlows, fixes }] = results;
    assert.deepEqual([ruleId, level], ["surefoot/no-random-idempotency-key", "error"]);
    assert.match(tool.driver.rules[ruleIndex].help.markdown, /^# no-random-idempotency-key\n[^]*## Why/);
    const uriOf = ({ physicalLocation }) => physicalLocation.artifactLocation.uri;
    assert.equal(uriOf(locations[0]), "app/tool.js");
    assert.ok(codeFlows[0].threadFlows[0].locations.some(({ location }) => uriOf(location) === "app/keys.js"));

    let text = read(folder, "app/tool.js");
    const offset = (line, column) => text.split("\n", line - 1).reduce((sum, one) => sum + one.length + 1, column - 1);
    for (const { deletedRegion: at, insertedContent } of fixes[0].artifactChanges[0].replacements.toReversed()) {
      const [start, end] = [offset(at.startLine, at.startColumn), offset(at.endLine, at.endColumn)];
      text = text.slice(0, start) + insertedContent.text + text.slice(end);
    }
    surefoot(folder, "fix", "--unsafe", "--incomplete");
    assert.equal(text, read(folder, "app/tool.js"));
  });

  it("gives each finding its own fingerprint, which moved lines and another checkout keep", () => {
    const prints = (files) =>
      sarifRun(inRepository(files)).results.map((one) => one.partialFingerprints["surefoot/v1"]);
    const before = prints({ "a.js": RANDOM_KEY, "b.js": RANDOM_KEY });
    assert.equal(new Set(before).size, 2);
    assert.deepEqual(prints({ "a.js": `\n\n${RANDOM_KEY}`, "b.js": RANDOM_KEY.replaceAll("  ", "\t") }), before);
  });

  it("keeps paths and code as text", () => {
    const [{ locations, message }] = sarifRun(
      inRepository({
        [ODD_NAME]: ODD_CODE.replace("' + Math.random()", "'.concat(Math.random())").replace(
          "Math.random()",
          "Math['random']({})",
        ),
      }),
    ).results;
    const { uri } = locations[0].physicalLocation.artifactLocation;
    assert.equal(decodeURIComponent(new URL(uri, "file:///").pathname), `/${ODD_NAME}`);
    assert.ok(message.text.includes("Math\\['random'\\]({{}})"), message.text);
  });

  it("reports a file that does not parse", () => {
    const { results, tool } = sarifRun(inRepository({ "a.js": "(" }));
    assert.equal(tool.driver.rules[results[0].ruleIndex].id, "surefoot/unchecked-file");
  });
});

describe("--format github", () => {
  it("gives one command for each finding, with its path from the repository's root", () => {
    const folder = inRepository({ "app/a.js": RANDOM_KEY, "app/b.js": PROSE_RESULT });
    const [error, warning, , totals] = report(join(folder, "app"), "github").split("\n");
    assert.match(
      error,
      /^::error file=app\/a\.js,line=11,col=\d+,endColumn=\d+,title=surefoot\/no-random-\S+::.*%0A1\. .*%0AFix: /,
    );
    assert.match(warning, /^::warning file=app\/b\.js,line=8,/);
    assert.equal(totals, "Checked 2 files: 1 error and 1 warning.");
  });

  it("lets no path or code start a command, in any format", () => {
    const folder = inRepository({ [ODD_NAME]: ODD_CODE });
    const [command, ...others] = report(folder, "github").trim().split("\n");
    assert.ok(command.startsWith("::error file=%3A%3Aa%2C 100%25 #1%0A%3A%3Aerror%3A%3Aé.js,line=11,"), command);
    assert.deepEqual(others, [
      "Covered 1 tool and 0 jobs. No untraced calls, no unread files.",
      "Checked 1 file: 1 error.",
    ]);
    for (const format of ["pretty", "json", "sarif", "gitlab", "markdown", "short"])
      assert.doesNotMatch(report(folder, format), /^\s*::|##\[/m);
    assert.equal(checkJson(folder)[0].source, ODD_CODE);
  });
});

describe("--format gitlab", () => {
  it("gives a Code Quality report", () => {
    const [{ description, fingerprint, ...issue }] = JSON.parse(report(inRepository({ "a.js": RANDOM_KEY }), "gitlab"));
    const location = { path: "a.js", lines: { begin: 11 } };
    assert.deepEqual(issue, { check_name: "surefoot/no-random-idempotency-key", severity: "major", location });
    assert.match(`${fingerprint} ${description}`, /^[\da-f]{32} `crypto\.randomUUID\(\)`/);
  });
});

describe("--report-unused-disable-directives", () => {
  it("reports each of our rules that a comment disables for nothing, and no other", () => {
    const comment = "// eslint-disable-next-line surefoot/no-random-idempotency-key, surefoot/typo, no-console";
    const code = RANDOM_KEY.replace("// The customer's money.", comment);
    const folder = folderWith({
      "a.js": `${code}/* eslint-disable surefoot/no-random-idempotency-key */\n/* eslint-disable */`,
    });
    assert.equal(surefoot(folder, "check").status, 0);
    const [{ messages, fatalErrorCount }] = checkJson(folder, "--report-unused-disable-directives");
    assert.deepEqual(
      messages.map(({ line, message }) => `${line} ${/'(.*)'/.exec(message)[1]}`),
      ["10 surefoot/typo", "15 surefoot/no-random-idempotency-key"],
    );
    assert.equal(fatalErrorCount, 0);
  });
});

describe("the terminal", () => {
  it("sums up by rule, with what is fixable", () => {
    const { stdout } = surefoot(
      folderWith({ ...WITH_RUNTIME, "a.js": SAFE_KEY, "b.js": RANDOM_KEY, "c.js": RANDOM_KEY }),
      "check",
    );
    assert.match(
      stdout,
      /^Rule +Found +Safe fix +Unsafe fix\nno-random-idempotency-key +2 +0 +2\nrequire-idempotency-key +1 +1 +0$/m,
    );
  });

  it("has colour when that is forced, unless NO_COLOR is set", () => {
    const cwd = folderWith({ "a.js": RANDOM_KEY });
    const hasColour = (env) =>
      spawnSync(process.execPath, [join(checkout, "dist/cli.js"), "check"], { cwd, env }).stdout.includes("\x1b[");
    assert.deepEqual([{}, { FORCE_COLOR: "1" }, { FORCE_COLOR: "1", NO_COLOR: "1" }].map(hasColour), [
      false,
      true,
      false,
    ]);
  });

  it("prints the same whatever the order of the arguments", () => {
    const folder = folderWith();
    writeFiles(folder, { "z/a.js": RANDOM_KEY, "B.js": PROSE_RESULT, "a.js": "(" });
    assert.equal(surefoot(folder, "check", "z", "a.js", "B.js").stdout, surefoot(folder, "check").stdout);
  });

  it("explains each rule, lists them, and refuses a name that is none", () => {
    const list = surefoot(checkout, "explain").stdout;
    for (const { name, description } of rules) assert.ok(list.includes(name) && list.includes(description), name);
    assert.match(
      surefoot(checkout, "explain", `surefoot/${rules[0].name}`).stdout,
      new RegExp(`^# ${rules[0].name}\n[^]*## Why`),
    );
    const { stderr, status } = surefoot(checkout, "explain", "../command");
    assert.deepEqual([status, /^error: Unknown rule/.test(stderr)], [2, true]);
  });

  it("has every option of every command in the manual", () => {
    const manual = read(checkout, "docs/command.md");
    for (const command of ["check", "fix", "baseline", "tools", "init"]) {
      const options = surefoot(checkout, command, "--help").stdout.match(/^ {2}--[\w-]+/gm);
      for (const option of options) assert.ok(manual.includes(option.trim()), `${command} ${option}`);
    }
  });
});
