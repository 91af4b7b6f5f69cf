import assert from "node:assert/strict";
import { fileFrame } from "../../eslint-plugin/src/analysis/values/frame.ts";
import { resolve } from "../../eslint-plugin/src/analysis/values/resolve.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";
import { createProject } from "../../eslint-plugin/src/project/project.ts";
import { findings, itReports } from "./samples.ts";

const refundThrough = (client, marker) => `
  import { tool } from "ai"; import Stripe from "stripe";
  const billing = ${client};
  tool({ execute: ({ charge }) => billing.refunds.create({ charge }) }); ${marker}`;

describe("a member of an earlier call's result", () => {
  it("is shown in the chain where it is taken", () => {
    const [{ related }] = findings(
      "no-random-idempotency-key",
      `import { Context } from "@temporalio/activity"; import Stripe from "stripe";
      export async function charge(amount) {
        const { info } = Context.current();
        const idempotencyKey = "try-" + info.attempt;
        await new Stripe("key").charges.create({ amount }, { idempotencyKey });
      }`,
    );
    const { file, start, end } = related.find(({ message }) => message === "This value differs each time.");
    assert.equal(file.text.slice(start, end), "info.attempt");
  });
});

describe("where a client comes from", () => {
  itReports("require-idempotency-key", {
    "a proxy that has its type": refundThrough(
      "new Proxy({} as Stripe, { get: (_, name) => lazy()[name] })",
      "// <- refused",
    ),
    "not a proxy of another type": refundThrough("new Proxy({} as Ledger, { get: (_, name) => lazy()[name] })", ""),
  });
});

describe("a value that can be any of thousands", () => {
  const many = (make) => Array.from({ length: 2000 }, (_, at) => make(at)).join("\n");
  const samples = {
    "members of a table": `const all = { ${many((at) => `a${at}: ${at},`)} }; all[name]`,
    "tables that are spread": `const all = { ${many((at) => `...part${at},`)} }; all.a`,
    "items of a list": `const all = [${many((at) => `${at},`)}]; all[name]`,
    "items that are added": `const all = []; ${many((at) => `all.push(${at});`)} all[name]`,
    "results of a function": `function pick() { ${many((at) => `if (is${at}) return ${at};`)} } pick()`,
    "values of a field": `class A { ${many((at) => `set${at}() { this.a = ${at}; }`)} } new A().a`,
  };
  for (const [title, text] of Object.entries(samples))
    it(`is unknown past the bound, however many ${title} are left`, () => {
      const { file } = parseSource("/nowhere/main.js", text);
      const frame = fileFrame({ project: createProject(), fileFrames: new Map() }, file);
      const origins = resolve({ node: file.ast.body.at(-1).expression, frame });
      assert.ok(origins.length <= 200, `${origins.length} origins`);
      assert.equal(origins.at(-1).kind, "opaque");
    });
});
