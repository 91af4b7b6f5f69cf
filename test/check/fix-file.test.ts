import assert from "node:assert/strict";
import { checkFile } from "../../eslint-plugin/src/check/check-file.ts";
import { combineFixes, describeFix, suggestionJoiner } from "../../eslint-plugin/src/check/edits.ts";
import { fixFile } from "../../eslint-plugin/src/check/fix-file.ts";
import { NO_CONFIG } from "../../eslint-plugin/src/project/config.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";
import { createProject } from "../../eslint-plugin/src/project/project.ts";

const edit = (start, end, text = "") => ({ start, end, text });
const fixOf = (edits, importEdits = []) => ({ title: "Replace it", edits, importEdits });

/** Checks `text` with rules that each replace one word, to drive the fixer where the real rules never should. */
function setUp(text, replacements, extra = {}) {
  const { file: original } = parseSource("/project/a.js", text);
  const rules = Object.entries(replacements).map(([word, replacement]) => ({
    name: word,
    level: "error",
    messages: { found: "Found {{ word }}." },
    check: ({ file }) =>
      Array.from(file.text.matchAll(new RegExp(`\\b${word}\\b`, "g")), ({ index }) => {
        if (replacement instanceof Error) throw replacement;
        const place = { file, start: index, end: index + word.length };
        const fixes = () => [{ ...fixOf([edit(place.start, place.end, replacement)]), ...extra }];
        return { messageId: "found", data: { word }, place, related: [], fixes };
      }),
  }));
  return [
    original,
    createProject(),
    { rules, preset: "recommended", config: NO_CONFIG, looseRoot: "/", unsafe: false },
  ];
}

describe("checkFile", () => {
  it("orders the problems of all rules by place, and fills in their messages", () => {
    const { problems } = checkFile(...setUp("b; a; b;", { a: "x", b: "x" }));
    assert.deepEqual(
      problems.map(({ message }) => message),
      ["Found b.", "Found a.", "Found b."],
    );
  });

  it("turns a throw into a message, and keeps the other rules' problems", () => {
    const { failure, problems } = checkFile(...setUp("a; b;", { a: new TypeError("oops"), b: "x" }));
    assert.match(failure, /could not check this file.*TypeError: oops/);
    assert.deepEqual(
      problems.map(({ ruleId }) => ruleId),
      ["surefoot/b"],
    );
  });

  it("calls a stack overflow what it is", () => {
    const [file, project, options] = setUp("a;", { a: "x" });
    options.rules[0].check = function check() {
      return [...check()];
    };
    assert.equal(checkFile(file, project, options).failure, "The code is nested too deeply to check.");
  });
});

describe("fixFile", () => {
  it("goes on until a fix's own findings are fixed too", () => {
    const { file, applied, remaining } = fixFile(...setUp("a; a;", { a: "b", b: "c" }));
    assert.deepEqual([file.text, applied.length, remaining.problems], ["c; c;", 4, []]);
  });

  it("fixes thousands of findings in a large file", () => {
    assert.equal(fixFile(...setUp("a;\n".repeat(3000), { a: "fixed" })).file.text, "fixed;\n".repeat(3000));
  });

  it("leaves silenced findings alone", () => {
    const { file } = fixFile(...setUp("a; // eslint-disable-line\na;", { a: "x" }));
    assert.equal(file.text, "a; // eslint-disable-line\nx;");
  });

  it("applies an unsafe fix only on request", () => {
    const [file, project, options] = setUp("a;", { a: "x" }, { unsafe: "It may swallow a call." });
    assert.equal(fixFile(file, project, options).file.text, "a;");
    assert.equal(fixFile(file, project, { ...options, unsafe: true }).file.text, "x;");
  });

  it("skips a fix that would not parse, says so, and applies the others", () => {
    const { file, failure } = fixFile(...setUp("a; b;", { a: "(", b: "x" }));
    assert.equal(file.text, "a; x;");
    assert.match(failure, /does not parse/);
  });

  it("changes nothing when the fixes never settle", () => {
    const { file, applied, failure } = fixFile(...setUp("a;", { a: "wrap(a)" }));
    assert.deepEqual([file.text, applied, failure], ["a;", [], "Its fixes do not settle."]);
  });
});

describe("combineFixes", () => {
  it("holds back a fix that overlaps or touches an earlier one", () => {
    const fixes = [fixOf([edit(10, 20)]), fixOf([edit(15, 25)]), fixOf([edit(20, 20)]), fixOf([edit(21, 22)])];
    assert.deepEqual(combineFixes(fixes).taken, [fixes[0], fixes[3]]);
  });

  it("applies identical import edits once, and holds back different ones", () => {
    const fixes = [
      fixOf([edit(30, 31)], [edit(0, 0, "import a")]),
      fixOf([edit(20, 21)], [edit(0, 0, "import a")]),
      fixOf([edit(40, 41)], [edit(5, 5, "import b")]),
      fixOf([edit(50, 51)]),
    ];
    assert.deepEqual(combineFixes(fixes).edits, [edit(0, 0, "import a"), edit(20, 21), edit(30, 31), edit(50, 51)]);
  });
});

describe("describeFix", () => {
  it("adds the unsafe reason to the title", () => {
    assert.equal(describeFix({ title: "Do it" }), "Do it");
    assert.equal(describeFix({ title: "Do it", unsafe: "It may hurt." }), "Do it. Unsafe: It may hurt.");
  });
});

describe("suggestions", () => {
  it("stop repeating a large file's text, and still give the near fixes", () => {
    const text = "x".repeat(1_000_000);
    const join = suggestionJoiner(text);
    const insertAt = (...places) => join(places.map((start) => ({ start, end: start, text: "y" })));
    const far = Array.from({ length: 20 }, () => insertAt(0, text.length));
    assert.equal(far[0].text, `y${text}y`);
    assert.equal(far.filter(Boolean).length, 5);
    assert.deepEqual(insertAt(7, 9), { start: 7, end: 9, text: "yxxy" });
  });
});
