import assert from "node:assert/strict";
import { PROSE_RESULT, RANDOM_KEY, read, surefoot } from "../cli/command.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import { codes, editorWith, none, some, stopServers } from "./client.ts";

const [CONFIG, BASELINE] = ["surefoot.config.json", "surefoot.baseline.jsonl"];

describe("a mistake in the configuration", () => {
  afterEach(stopServers);

  it("is marked where it is, as it is typed", async () => {
    const marks = [
      ['{\n  "rules": { "nope": "off" }\n}', '"nope"'],
      ['{\n  "rules": { "no-unsafe-retry": "loud" }\n}', '"loud"'],
      ['{\n  "rules": [1]\n}', "[1]"],
      ['{\n  "ignore": []\n}', '"ignore"'],
      ['{\n  "ignores": ["a", 7]\n}', "7"],
      ['{\n  "effects": ["a.b", { "call": "c", "kind": "zap" }]\n}', '"zap"'],
      ['{\n  "effects": ["a.b", { "call": "c", "kid": 1 }]\n}', '"kid"'],
      ['{\n  "effects": ["a.b", { "kind": "send" }]\n}', '{ "kind": "send" }'],
      ['{\n  "reads": ["a b"]\n}', '"a b"'],
      ['{\n  "keyHeaders": { "a b": "Key" }\n}', '"a b"'],
      ['{\n  "rules": {}\n  "ignores": []\n}', '"ignores"'],
      ['{\n  // Why.\n  "rules": {}\n}', "// Why."],
      ["\n[]", "[]"],
    ];
    const editor = await editorWith({ [CONFIG]: "{}" });
    assert.deepEqual(await editor.open(CONFIG, undefined, "json"), []);
    for (const [text, marked] of marks) {
      const [{ range, severity }] = await editor.type(CONFIG, undefined, text);
      assert.deepEqual([editor.textAt(CONFIG, range), severity], [marked, 1], text);
    }
  });

  it("is gone once it is mended, and back if that is not saved", async () => {
    const editor = await editorWith({ [CONFIG]: '{\n  "rules": { "nope": "off" }\n}' });
    await editor.open("tool.ts", RANDOM_KEY);
    assert.deepEqual((await editor.diagnostics(CONFIG, some))[0].range.start, { line: 1, character: 13 });
    await editor.open(CONFIG, undefined, "json");
    assert.deepEqual(await editor.type(CONFIG, "nope", "no-unsafe-retry"), []);
    editor.close(CONFIG);
    await editor.diagnostics(CONFIG, some);
  });

  it("is gone at the next edit, where no editor watches the file", async () => {
    const editor = await editorWith({ [CONFIG]: "{", "app/tool.ts": RANDOM_KEY }, { roots: ["app"] });
    await editor.open("app/tool.ts");
    await editor.diagnostics(CONFIG, some);
    writeFiles(editor.folder, { [CONFIG]: "{}" });
    await editor.type("app/tool.ts", "import", " import");
    await editor.diagnostics(CONFIG, none);
  });
});

describe("a configuration and a baseline", () => {
  afterEach(stopServers);

  const SOURCES = { "a.ts": RANDOM_KEY, "b.ts": RANDOM_KEY };
  const OFF = '{ "rules": { "require-structured-result": "off" } }';
  let header, ours, theirs;
  before(() => {
    const folder = folderWith(SOURCES);
    surefoot(folder, "baseline");
    [header, ours, theirs] = read(folder, BASELINE).split("\n");
  });

  it("both hold through a merge conflict, which is marked on its line", async () => {
    const conflict = [header, "<<<<<<< HEAD", ours, "=======", theirs, ">>>>>>> topic", ""].join("\n");
    const editor = await editorWith({ ...SOURCES, "prose.ts": PROSE_RESULT, [CONFIG]: OFF, [BASELINE]: conflict });
    for (const name of ["a.ts", "b.ts", "prose.ts"]) assert.deepEqual(await editor.open(name), [], name);
    const [{ range, message }] = await editor.open(BASELINE, undefined, "jsonl");
    assert.equal(editor.textAt(BASELINE, range), "<<<<<<< HEAD");
    assert.match(message, /merge conflict.*both sides are accepted/);
    assert.deepEqual(await editor.type(BASELINE, undefined, [header, ours].join("\n")), []);
  });

  it("each hold when the other cannot be read", async () => {
    const damaged = await editorWith({ [CONFIG]: OFF, [BASELINE]: [header, ours, "?"].join("\n") });
    assert.deepEqual(await damaged.open("prose.ts", PROSE_RESULT), []);
    assert.deepEqual(codes(await damaged.open("a.ts", RANDOM_KEY)), ["no-random-idempotency-key"]);
    assert.equal((await damaged.diagnostics(BASELINE, some))[0].range.start.line, 2);

    const misspelt = await editorWith({ [CONFIG]: "{", [BASELINE]: [header, ours].join("\n") });
    assert.deepEqual(await misspelt.open("a.ts", RANDOM_KEY), []);
    assert.equal((await misspelt.open("b.ts", RANDOM_KEY)).length, 1);
  });
});
