import assert from "node:assert/strict";
import { checkFile } from "../../eslint-plugin/src/check/check-file.ts";
import { combineFixes, describeFix, editsOf } from "../../eslint-plugin/src/check/edits.ts";
import { Draft } from "../../eslint-plugin/src/check/draft.ts";
import { suggester } from "../../eslint-plugin/src/check/suggestions.ts";
import { fixFile } from "../../eslint-plugin/src/check/fix-file.ts";
import { NO_CONFIG } from "../../eslint-plugin/src/project/config.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";

const edit = (start, end, text = "") => ({ start, end, text });
const fixOf = (edits, importEdits = [], file = { path: "a.js" }) => ({
  title: "Replace it",
  files: [{ file, edits, importEdits }],
});
const alsoIn = (fix, file, ...edits) => ({ ...fix, files: [...fixOf(edits, [], file).files, ...fix.files] });
const check = (file, { project }, options) => checkFile(file, project, options);

const HELPER = "/project/helper.js";

/** Checks `text` with rules that each replace one word, to drive the fixer where the real rules never should. */
function setUp(text, replacements, { inHelper, ...extra } = {}) {
  const draft = new Draft();
  const { file: original } = parseSource("/project/a.js", text);
  const rules = Object.entries(replacements).map(([word, replacement]) => ({
    name: word,
    level: "error",
    messages: { found: "Found {{ word }}." },
    check: ({ file }) =>
      Array.from(file.text.matchAll(new RegExp(`\\b${word}\\b`, "g")), ({ index }) => {
        if (replacement instanceof Error) throw replacement;
        const place = { file, start: index, end: index + word.length };
        const fix = { ...fixOf([edit(place.start, place.end, replacement)], [], file), ...extra };
        const other = (text) => alsoIn(fix, { path: HELPER, text }, edit(text.length, text.length, inHelper));
        const repair = () => ({ fixes: [inHelper ? other(draft.changes.get(HELPER)?.after ?? "") : fix] });
        return { messageId: "found", data: { word }, place, related: [], repair };
      }),
  }));
  return [
    original,
    draft,
    { rules, preset: "recommended", config: NO_CONFIG, looseRoot: "/", unsafe: false, obstacle: () => undefined },
  ];
}

describe("checkFile", () => {
  it("orders the problems of all rules by place, and fills in their messages", () => {
    const { problems } = check(...setUp("b; a; b;", { a: "x", b: "x" }));
    assert.deepEqual(
      problems.map(({ message }) => message),
      ["Found b.", "Found a.", "Found b."],
    );
  });

  it("turns a throw into a message, and keeps the other rules' problems", () => {
    const { failure, problems } = check(...setUp("a; b;", { a: new TypeError("oops"), b: "x" }));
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
    assert.equal(check(file, project, options).failure, "The code is nested too deeply to check.");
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

  it("edits another file in step with its own", () => {
    const [file, draft, options] = setUp("a; a;", { a: "x" }, { inHelper: "y;" });
    assert.equal(fixFile(file, draft, options).file.text, "x; x;");
    assert.deepEqual(draft.changes.get(HELPER), { before: "", after: "y;y;" });
  });

  it("edits neither file if the other would not parse, may not be edited, or never settles", () => {
    const closed = ({ path }) => (path === HELPER ? "It is closed." : undefined);
    for (const [replacement, inHelper, more] of [
      ["x", "("],
      ["x", "y;", { obstacle: closed }],
      ["wrap(a)", "y;"],
    ]) {
      const [file, draft, options] = setUp("a;", { a: replacement }, { inHelper });
      assert.equal(fixFile(file, draft, { ...options, ...more }).file.text, "a;");
      assert.equal(draft.changes.size, 0);
    }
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

  it("holds back the whole of a fix that overlaps in one of its files", () => {
    const fixes = [10, 30].map((at) => alsoIn(fixOf([edit(at, at + 1)]), { path: HELPER }, edit(5, 5, "key")));
    const { taken, files } = combineFixes(fixes);
    assert.deepEqual([taken, files], [[fixes[0]], fixes[0].files]);
  });

  it("applies identical import edits once, and holds back different ones", () => {
    const fixes = [
      fixOf([edit(30, 31)], [edit(0, 0, "import a")]),
      fixOf([edit(20, 21)], [edit(0, 0, "import a")]),
      fixOf([edit(40, 41)], [edit(5, 5, "import b")]),
      fixOf([edit(50, 51)]),
    ];
    assert.deepEqual(editsOf(combineFixes(fixes).files[0]), [
      edit(0, 0, "import a"),
      edit(20, 21),
      edit(30, 31),
      edit(50, 51),
    ]);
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
    const file = { path: "a.js", text };
    const suggest = suggester(file);
    const insertAt = (...places) =>
      suggest([
        fixOf(
          places.map((start) => edit(start, start, "y")),
          [],
          file,
        ),
      ])[0]?.fix;
    const far = Array.from({ length: 20 }, () => insertAt(0, text.length));
    assert.equal(far[0].text, `y${text}y`);
    assert.equal(far.filter(Boolean).length, 5);
    assert.deepEqual(insertAt(7, 9), { range: [7, 9], text: "yxxy" });
  });
});
