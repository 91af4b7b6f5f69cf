import assert from "node:assert/strict";
import fc from "fast-check";
import { alwaysPrecedes, canReach } from "../../eslint-plugin/src/analysis/syntax/control.ts";
import { indexOf } from "../../eslint-plugin/src/analysis/syntax/file-index.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";

/** A function of random control flow. Each `at(n)` notes that it was passed. */
function program(next) {
  let marks = 0;
  const block = (depth, jumps) => `{ ${Array.from({ length: 1 + next(3) }, () => statement(depth, jumps)).join(" ")} }`;
  function statement(depth, jumps) {
    const inner = (...more) => block(depth - 1, [...jumps, ...more]);
    const label = `l${depth}`;
    const forms = [
      () => `at(${marks++});`,
      () => `coin() && at(${marks++});`,
      () => `coin() ? at(${marks++}) : at(${marks++});`,
      () => `if (coin()) ${jumps[next(jumps.length)]};`,
      () => `if (coin()) ${inner()} else ${inner()}`,
      () => `if (coin()) { at(${marks++}); ${jumps[next(jumps.length)]}; }`,
      () => `${label}: while (coin()) ${inner("break", "continue", `break ${label}`, `continue ${label}`)}`,
      () => `while (true) { if (coin()) break; ${inner("break", "continue")} }`,
      () => `do ${inner("break", "continue")} while (coin());`,
      () => `switch (coin()) { case true: ${inner("break")} default: ${inner("break")} }`,
      () => `try ${inner()} catch ${inner()}`,
    ];
    return forms[next(depth > 0 ? forms.length : 4)]();
  }
  return `function run(at, coin) ${block(3, ["return"])}`;
}

describe("a function's graph", () => {
  it("allows every order that a run shows, and promises none that a run breaks", () => {
    const property = fc.property(fc.infiniteStream(fc.noBias(fc.nat())), (numbers) => {
      const next = (below) => numbers.next().value % below;
      const text = program(next);
      const { file } = parseSource("/nowhere/main.js", text);
      const marks = indexOf(file).calls.filter(({ callee }) => callee.name === "at");
      const markOf = (number) => marks.find((call) => call.arguments[0].value === number);
      const run = new Function(`return ${text}`)();
      const goesRound = /while/.test(text);
      for (let round = 0; round < 10; round++) {
        const passed = [];
        run(
          (number) => passed.push(markOf(number)),
          () => next(2) === 0,
        );
        for (const [at, mark] of passed.entries()) {
          const before = passed.slice(0, at);
          for (const other of marks.filter((one) => one !== mark)) {
            if (alwaysPrecedes(other, mark)) assert.ok(before.includes(other), text);
            if (!goesRound && before.includes(other)) assert.ok(canReach(other, mark), text);
          }
        }
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300, endOnFailure: true });
  });

  for (const [code, reaches, precedes] of [
    ["a(); b();", true, true],
    ["if (x) { a(); return; } b();", false, false],
    ["if (x) a(); else return; b();", true, true],
    ["while (true) { a(); if (x) break; } b();", true, true],
    ["while (x) { a(); } b();", true, false],
    ["for (;;) { if (x) { a(); continue; } b(); }", false, false],
    ["out: for (;;) { for (;;) { a(); break out; } b(); }", false, false],
    ["switch (x) { case 1: a(); case 2: b(); }", true, false],
    ["switch (x) { case 1: a(); break; case 2: b(); }", false, false],
    ["try { a(); } finally { c(); } b();", true, true],
    ["try { a(); } finally { b(); }", true, false],
    ["try { a(); } catch {} b();", true, false],
    ["try { a(); } catch { return; } b();", true, true],
    ["list.map(() => { return a(); }); b();", true, false],
  ]) {
    it(code, () => {
      const { calls } = indexOf(parseSource("/nowhere/main.js", `function f() { ${code} }`).file);
      const [a, b] = ["a", "b"].map((name) => calls.find(({ callee }) => callee.name === name));
      assert.deepEqual([canReach(a, b), alwaysPrecedes(a, b)], [reaches, precedes]);
    });
  }
});
