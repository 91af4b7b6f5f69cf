import assert from "node:assert/strict";
import { httpResult } from "../../runtime/src/index.ts";
import { PG, PUT, aiTool, job, mcpTool } from "./outcome-samples.ts";
import { assertHolds, assertNoFix, findings, fixed } from "./samples.ts";

const SWALLOWED = "no-swallowed-failure";
const INSERT = `await pool.query("INSERT INTO notes (id) VALUES ($1)", [id]);`;
const repaired = (sample, rule = SWALLOWED) => fixed(sample, { rule, preset: "strict" }).text;
const forgiving = (answer) => `try { ${INSERT} return JSON.stringify({ id }); } catch (error) { return ${answer}; }`;
const SENTENCE = "`Error: ${error}`";

describe("no one result is legal in every framework", () => {
  it("adds only the flag to an MCP error, never structured content that a schema would reject", () => {
    const sample = mcpTool(forgiving(`{ content: [{ type: "text", text: ${SENTENCE} }] }`), PG).replace(
      "{ inputSchema",
      "{ outputSchema: shape, inputSchema",
    );
    assertHolds(repaired(sample), "}], isError: true }");
    assert.doesNotMatch(repaired(sample), /structuredContent|toMcp/);
  });

  it("throws where an output schema would strip or reject new fields", () => {
    const withSchema = (body) => aiTool(body, PG).replace("inputSchema", "outputSchema: z.string(), inputSchema");
    assertHolds(repaired(withSchema(forgiving(SENTENCE))), `throw new Error(${SENTENCE});`);
    assertHolds(repaired(withSchema(`await ${PUT}; return id;`)), "if (!response.ok) throw new Error(");
    assertNoFix("require-structured-result", withSchema(`${INSERT} return "Done";`));
  });

  it("throws where LangChain expects a pair of content and artifact", () => {
    const sample = `import { tool } from "@langchain/core/tools";
      tool(async ({ id }) => { await ${PUT}; return [id, {}]; }, { name: "save_note", schema, responseFormat: "content_and_artifact" });`;
    assertHolds(repaired(sample), "if (!response.ok) throw new Error(");
  });

  it("leaves alone generators, and tools whose output the model never sees", () => {
    assert.deepEqual(
      findings(SWALLOWED, aiTool(forgiving(SENTENCE), PG).replace("inputSchema", "toModelOutput, inputSchema")),
      [],
    );
    assert.deepEqual(
      findings(SWALLOWED, aiTool(forgiving(SENTENCE), PG).replace("async ({ id }) =>", "async function* ({ id })")),
      [],
    );
  });
});

describe("a throw is control flow, and no fix takes it away", () => {
  it("throws under Anthropic's runner, where only that sets is_error", () => {
    const sample = `import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod"; ${PG}
      betaZodTool({ name: "save_note", inputSchema, run: async ({ id }) => { ${forgiving(SENTENCE)} } });`;
    assertHolds(repaired(sample), `throw new Error(${SENTENCE});`);
  });

  it("answers a job's failure with a throw, never a value", () => {
    const text = repaired(job(`await ${PUT};`));
    assertHolds(text, "if (!response.ok) throw");
    assert.doesNotMatch(text, /httpResult|return|catch/);
  });

  it("keeps the test that lets an interrupt through", () => {
    const passing = "if (isGraphInterrupt(error)) throw error;";
    assertHolds(
      repaired(aiTool(forgiving(SENTENCE).replace("catch (error) {", `catch (error) { ${passing}`), PG)),
      `${passing} return JSON.stringify(unknown(`,
    );
  });

  it("does not make an interrupt look like a failure", () => {
    const sample = `import { interrupt } from "@langchain/langgraph"; import { tool } from "@langchain/core/tools"; ${PG}
      tool(async ({ id }) => { ${forgiving(SENTENCE).replace("try {", 'try { interrupt("sure?");')} }, { name: "save_note", schema });`;
    assertNoFix(SWALLOWED, sample, "strict");
  });

  it("adds no throw under Genkit, where it would end the whole generation", () => {
    const sample = `import { genkit } from "genkit"; ${PG}
      genkit({}).defineTool({ name: "save_note", outputSchema }, async ({ id }) => { ${forgiving(SENTENCE)} });`;
    assertNoFix(SWALLOWED, sample, "strict");
  });
});

describe("not throwing is no proof of success, and a timeout none of failure", () => {
  const guarded = (call, head = "") =>
    job(
      `await guardEffect({ action: "a", params: id }, () => ${call});`,
      `import { guardEffect } from "surefoot-runtime"; ${head}`,
    );

  it("reports a result that a guard hands on and nobody reads", () => {
    assertHolds(repaired(guarded(PUT)), "const response = await guardEffect(", "if (!response.ok) throw");
  });

  it("throws inside the guard for a failure that it would record as done", () => {
    const head = `import { SQSClient, SendMessageBatchCommand } from "@aws-sdk/client-sqs"; const sqs = new SQSClient();`;
    assertHolds(
      repaired(guarded("sqs.send(new SendMessageBatchCommand({}))", head)),
      "({})).then((result) => { if (result.Failed?.length) throw",
    );
  });

  it("calls a refusal failed and a server's error unknown", async () => {
    const body = /=> \{\n([^]*)\n\} \}\);/.exec(repaired(aiTool(`await ${PUT};\n return { ok: true, id };`)))[1];
    const AsyncFunction = (async () => {}).constructor;
    const outcomeOf = async (status) =>
      (
        await AsyncFunction(
          "id",
          "fetch",
          "httpResult",
          body,
        )("7", async () => new Response(null, { status }), httpResult)
      ).outcome;
    assert.deepEqual(
      [await outcomeOf(200), await outcomeOf(422), await outcomeOf(504)],
      [undefined, "failed", "unknown"],
    );
  });

  it("never calls a caught error failed once the write has begun", () => {
    assertHolds(repaired(aiTool(forgiving(SENTENCE), PG)), `return JSON.stringify(unknown(${SENTENCE}))`);
  });
});
