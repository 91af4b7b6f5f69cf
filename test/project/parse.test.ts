import assert from "node:assert/strict";
import { mayNestDeeply } from "../../eslint-plugin/src/project/nesting.ts";
import { offsetsOf } from "../../eslint-plugin/src/analysis/syntax/nodes.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";

describe("parseSource", () => {
  const accepted = {
    "view.js": "export const view = <p>it's {1}</p>;",
    "service.ts": "@Injectable() export class A { constructor(@Inject() private b: B) {} }",
    "decorated.js": "@sealed class A {}",
    "early.cjs": "if (done) return;",
    "early.js": "if (done) return;\nmodule.exports = 1;",
    "sloppy.js": "var await = 010;",
    "waits.js": "await start();",
    "cast.ts": "const a = <number>b;",
    "imports.cts": 'import a from "a"; export = a;',
    "types.d.ts": "export const a: number;",
    "bin.mjs": "#!/usr/bin/env node\nrun();",
  };
  for (const [path, text] of Object.entries(accepted)) {
    it(`reads ${path}`, () => assert.equal(parseSource(path, text).error, undefined));
  }

  it("counts UTF-16 units, after the byte-order mark, and leaves out parentheses", () => {
    const { file } = parseSource("a.ts", '\uFEFF"😀é"; ((name));');
    assert.equal(file.ast.body[1].expression.type, "Identifier");
    assert.deepEqual(offsetsOf(file.ast.body[1].expression), [9, 13]);
    assert.equal(file.text.slice(9, 13), "name");
  });

  it("gives a syntax error its position", () => {
    const { error } = parseSource("a.ts", 'ok();\r\n"😀"; const = 1;');
    assert.deepEqual([error.line, error.column], [2, 13]);
    assert.match(error.message, /^Parsing error: /);
  });

  const N = 50_000;
  const tooDeep = {
    parentheses: `${"(".repeat(N)}1${")".repeat(N)}`,
    "unclosed brackets": "[".repeat(N),
    "brackets with closers in strings": '["]",'.repeat(N),
    sums: `${"1+".repeat(N)}1`,
    "sums of strings with commas, on many lines": `x = ${'"é,;" +\n'.repeat(N)}1`,
    "method chains": `a${"\n.b()".repeat(N)}`,
    arrows: `${"a=>".repeat(N)}1`,
    "else if": `${"if (a) b;\nelse ".repeat(N)}c;`,
    "prefix words": `${"typeof\n".repeat(N)}a`,
    "type arguments": `type T = ${"A<B,".repeat(N)}C${">".repeat(N)}`,
    elements: `${"<a>,".repeat(N)}${"</a>".repeat(N)}`,
    templates: `${"`${".repeat(N)}1${"}`".repeat(N)}`,
    "functions, few enough to look harmless": `${"(function(){".repeat(2000)}${"})".repeat(2000)}`,
  };
  for (const [kind, text] of Object.entries(tooDeep)) {
    it(`refuses extreme nesting: ${kind}`, () => {
      assert.equal(parseSource("a.tsx", text).error.message, "The code is nested too deeply to check.");
    });
  }

  it("reads a file that only looks deep", () => {
    const text = "if (a) b();\n".repeat(2000);
    assert.equal(mayNestDeeply(text), true);
    assert.equal(parseSource("a.js", text).file.ast.body.length, 2000);
  });

  it("needs no second process for long, flat code", () => {
    const line = "const a = b(`(${c}`, /[(]/, '(') // (\n";
    assert.equal(mayNestDeeply(line.repeat(5000)), false);
    assert.equal(mayNestDeeply(`x = [${"{ a: -1 },".repeat(5000)}]`), false);
  });
});
