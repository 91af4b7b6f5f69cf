import assert from "node:assert/strict";
import * as ai6 from "ai";
import * as ai7 from "ai-7";
import { z } from "zod";
import { guardTools } from "../../runtime/src/index.ts";
import { gate, useFreshRuntime } from "../runtime/support/helpers.ts";
import { useProvider } from "../runtime/support/provider.ts";
import { keepsTheContract, reused, turn } from "./adapters/contract.ts";
import { inputSchema, languageModel, order, reworded } from "./adapters/script.ts";

for (const [version, ai] of Object.entries({ 6: ai6, 7: ai7 })) {
  describe(`guardTools on the AI SDK ${version}`, () => {
    useFreshRuntime();
    const api = useProvider();
    const settings = (tool, options?) => ({
      model: languageModel(),
      tools: guardTools({ refund: ai.tool({ inputSchema, ...tool }) }, options),
      stopWhen: ai.stepCountIs(9),
    });
    const saying = (...script) => [{ role: "user", content: JSON.stringify(script) }];
    const WAYS = {
      generateText: async (given, messages) => (await ai.generateText({ ...given, messages })).text,
      streamText: (given, messages) => ai.streamText({ ...given, messages }).text,
      ToolLoopAgent: async (given, messages) => (await new ai.ToolLoopAgent(given).stream({ messages })).text,
    };
    for (const [name, run] of Object.entries(WAYS)) {
      describe(name, () =>
        keepsTheContract(api, (execute) => {
          const [given, messages] = [settings({ execute }), reused((content) => [{ role: "user", content }])];
          return (script) => run(given, messages(script));
        }),
      );
    }

    it("keeps the turn for a stream that is read outside it", async () => {
      for (let resend = 0; resend < 2; resend++) {
        const agent = new ai.ToolLoopAgent(settings({ execute: api.keyed }));
        const result = await turn("m1", () => agent.stream({ messages: saying([order]) }));
        assert.match(await turn("m9", () => result.toUIMessageStreamResponse().text(), "bob"), /"output":{"id":1}/);
      }
    });

    it("streams a generator's values as they come, and answers a repeat with the last", async () => {
      const seen = gate();
      async function* execute(input) {
        yield "working";
        await seen.opened;
        yield await api.keyed(input);
      }
      const outputs = [];
      const result = turn("m1", () => ai.streamText({ ...settings({ execute }), messages: saying([order], [order]) }));
      for await (const part of result.fullStream) if (part.type === "tool-result") seen.open(outputs.push(part.output));
      assert.deepEqual(outputs, ["working", ...Array(4).fill({ id: 1 })]);
      assert.equal(api.acts.length, 1);
    });

    it("tells the model of an unknown outcome in a generator", async () => {
      api.faults.push("lost");
      async function* execute(input) {
        yield await api.unkeyed(input);
      }
      assert.match(await WAYS.streamText(settings({ execute }), saying([order])), /Do not call again/);
    });

    it("acts once for an approval that is delivered twice, and for a second approved call in other words", async () => {
      const messages = [
        { id: "m1", role: "user", parts: [{ type: "text", text: JSON.stringify([[order], [reworded]]) }] },
      ];
      async function post() {
        const given = settings(
          { execute: api.keyed, needsApproval: true },
          { owner: ["alice", "chat"], turn: messages },
        );
        const result = ai.streamText({ ...given, messages: await ai.convertToModelMessages(messages) });
        let message = structuredClone(messages[1]);
        for await (const update of ai.readUIMessageStream({ message, stream: result.toUIMessageStream() }))
          message = update;
        return message;
      }
      let reply = await post();
      for (const acts of [1, 2]) {
        const part = reply.parts.find(({ state }) => state === "approval-requested");
        Object.assign(part, { state: "approval-responded", approval: { ...part.approval, approved: true } });
        messages[1] = reply;
        [reply] = await Promise.all([post(), post()]);
        assert.equal(api.acts.length, acts);
      }
      assert.deepEqual(JSON.parse(reply.parts.at(-1).text), ['{"id":1}', '{"id":2}']);
    });

    it("with no ids, acts in each turn of a loop that extends one list of messages", async () => {
      const [given, messages] = [settings({ execute: api.keyed, needsApproval: true }), []];
      for (let count = 1; count <= 2; count++) {
        messages.push(...saying([order]));
        const { response, content } = await ai.generateText({ ...given, messages });
        const { approvalId } = content.find(({ type }) => type === "tool-approval-request");
        messages.push(...response.messages, {
          role: "tool",
          content: [{ type: "tool-approval-response", approvalId, approved: true }],
        });
        const result = await ai.generateText({ ...given, messages });
        messages.push(...(result.responseMessages ?? result.response.messages));
        assert.equal(api.acts.length, count);
      }
    });

    it("gives a tool with an output schema no answer of another form", async () => {
      api.faults.push("lost");
      const given = settings({ execute: api.keyed, outputSchema: z.strictObject({ id: z.number() }) });
      const { steps, text } = await ai.generateText({ ...given, messages: saying([order], [reworded]) });
      assert.deepEqual(
        steps.flatMap((step) => step.toolResults),
        [],
      );
      assert.match(JSON.parse(text)[1], /"ok":true.*has now been completed/);
    });

    it("guards the tools of a third party that are said to act, and lets the others read", async () => {
      const execute = (input) => api.send(input).then((made) => ({ content: [{ type: "text", text: `${made.id}` }] }));
      const theirs = { refund: ai.dynamicTool({ inputSchema, execute }) };
      const ask = (acts) =>
        WAYS.generateText({ ...settings({}), tools: guardTools(theirs, { acts }) }, saying([order], [order]));
      await ask(["other"]);
      assert.equal(api.acts.length, 2);
      await ask(["refund"]);
      api.faults.push("lost");
      assert.match(JSON.parse(await ask(true))[1], /Do not call again/);
      assert.equal(api.acts.length, 4);
    });
  });
}
