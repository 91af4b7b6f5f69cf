import assert from "node:assert/strict";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { StructuredTool, tool } from "@langchain/core/tools";
import { Command, interrupt, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { createAgent, humanInTheLoopMiddleware, toolRetryMiddleware } from "langchain";
import { guardTools } from "../../runtime/src/index.ts";
import { useFreshRuntime } from "../runtime/support/helpers.ts";
import { useProvider } from "../runtime/support/provider.ts";
import { keepsTheContract, reused, turn } from "./adapters/contract.ts";
import { asText, inputSchema as schema, nextStep, order, reworded } from "./adapters/script.ts";

class ScriptedModel extends BaseChatModel {
  _llmType() {
    return "scripted";
  }
  bindTools = () => this;
  async _generate(messages) {
    const user = messages.findLastIndex(({ type }) => type === "human");
    const ended = messages.findLastIndex((message) => message.type === "ai" && message.tool_calls.length === 0);
    const results = messages.slice(Math.max(user, ended)).filter(({ type }) => type === "tool");
    const { calls, text } = nextStep(
      messages[user].content,
      results.map(({ content }) => asText(content)),
    );
    const toolCalls = calls.map(({ id, input }) => ({ id, name: "refund", args: input }));
    return {
      generations: [{ text, message: new AIMessage({ content: calls.length > 0 ? "" : text, tool_calls: toolCalls }) }],
    };
  }
}

describe("guardTools on LangChain", () => {
  useFreshRuntime();
  const api = useProvider();
  const model = new ScriptedModel({});
  const toolsOf = (execute, more?) => guardTools([tool(execute, { name: "refund", schema, ...more })]);
  const agentOf = (tools, more?) => createAgent({ model, tools, ...more });
  const graphOf = (tools, more?) =>
    new StateGraph(MessagesAnnotation)
      .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
      .addNode("tools", new ToolNode(tools))
      .addEdge(START, "model")
      .addConditionalEdges("model", toolsCondition)
      .addEdge("tools", "model")
      .compile(more);
  const saying = (...script) => ({ messages: [new HumanMessage(JSON.stringify(script))] });
  const thread = { configurable: { thread_id: "1" } };
  const lastWords = async (state) => (await state).messages.at(-1).content;

  for (const [name, make] of Object.entries({ createAgent: agentOf, ToolNode: graphOf })) {
    const WAYS = {
      invoke: (tools, input) => make(tools).invoke(input),
      async stream(tools, input) {
        let last;
        for await (last of await make(tools).stream(input, { streamMode: "values" }));
        return last;
      },
      "a constant thread id": (tools, input) => make(tools, { checkpointer: new MemorySaver() }).invoke(input, thread),
    };
    for (const [way, run] of Object.entries(WAYS)) {
      describe(`${name}, ${way}`, () =>
        keepsTheContract(api, (execute) => {
          const [tools, input] = [toolsOf(execute), reused((script) => ({ messages: [new HumanMessage(script)] }))];
          return (script) => lastWords(run(tools, input(script)));
        }));
    }

    it(`${name} acts once across an interrupt, and again when the same message object is sent to the thread`, async () => {
      const tools = toolsOf(async (input) => `${(await api.keyed(input)).id} ${interrupt("Tell the customer?")}`);
      const [graph, input] = [make(tools, { checkpointer: new MemorySaver() }), saying([order])];
      for (const id of [1, 2]) {
        assert.ok((await graph.invoke(input, thread)).__interrupt__);
        assert.equal(await lastWords(graph.invoke(new Command({ resume: "yes" }), thread)), `["${id} yes"]`);
      }
    });

    it(`${name} carries an unknown outcome into the thread's next turn, and into no other thread`, async () => {
      api.faults.push("lost");
      const graph = make(toolsOf(api.keyed), { checkpointer: new MemorySaver() });
      await graph.invoke(saying([order]), thread);
      assert.match(await lastWords(graph.invoke(saying([order]), { configurable: { thread_id: "2" } })), /:2/);
      assert.match(await lastWords(graph.invoke(saying([order]), thread)), /:1/);
    });
  }

  it("acts once for each approved call, also if the approval is replayed from its checkpoint", async () => {
    const middleware = [humanInTheLoopMiddleware({ interruptOn: { refund: true } })];
    const agent = agentOf(toolsOf(api.keyed), { middleware, checkpointer: new MemorySaver() });
    const approve = (config) => agent.invoke(new Command({ resume: { decisions: [{ type: "approve" }] } }), config);
    await agent.invoke(saying([order], [reworded]), thread);
    const { config } = await agent.graph.getState(thread);
    await approve(config);
    await approve(config);
    assert.equal(api.acts.length, 1);
    await approve(thread);
    assert.deepEqual(api.acts, [order, reworded]);
  });

  it("lets an interrupt through after a step whose outcome is unknown", async () => {
    api.faults.push("lost");
    const tools = toolsOf((input) => api.keyed(input).catch(() => interrupt("Try again?")));
    const graph = graphOf(tools, { checkpointer: new MemorySaver() });
    assert.ok((await graph.invoke(saying([order]), thread)).__interrupt__);
    assert.match(await lastWords(graph.invoke(new Command({ resume: "yes" }), thread)), /:1/);
  });

  it("does not act again under the retry middleware", async () => {
    api.faults.push("lost");
    const agent = agentOf(toolsOf(api.unkeyed), { middleware: [toolRetryMiddleware({ initialDelayMs: 1 })] });
    assert.match(await lastWords(agent.invoke(saying([order]))), /Do not call again/);
    assert.equal(api.keys.length, 1);
  });

  it("gives each call its own Command, and keeps an artifact", async () => {
    const command = async (input, { toolCall }) => {
      const message = new ToolMessage({ content: asText(await api.keyed(input)), tool_call_id: toolCall.id });
      return new Command({ update: { messages: [message] } });
    };
    const { messages } = await agentOf(toolsOf(command)).invoke(saying([order], [order]));
    assert.deepEqual([messages[4].tool_call_id, messages[4].content], [messages[3].tool_calls[0].id, '{"id":1}']);
    const pair = toolsOf(async (input) => ["Refunded", await api.keyed(input)], {
      responseFormat: "content_and_artifact",
    });
    assert.deepEqual((await agentOf(pair).invoke(saying([order], [order]))).messages[4].artifact, { id: 2 });
  });

  it("guards a generator, whose events still reach the callbacks", async () => {
    async function* execute(input) {
      yield "working";
      return await api.keyed(input);
    }
    const events = [];
    const callbacks = [{ handleToolEvent: (event) => void events.push(event), awaitHandlers: true }];
    const words = await lastWords(agentOf(toolsOf(execute)).invoke(saying([order], [order]), { callbacks }));
    assert.deepEqual([JSON.parse(words), events], [['{"id":1}', '{"id":1}'], ["working"]]);
  });

  it("guards a subclass with private fields, called from the user's own code", async () => {
    class Refund extends StructuredTool {
      name = "refund";
      schema = schema;
      #api = api;
      _call(input) {
        return this.#api.keyed(input);
      }
    }
    const [refund] = guardTools([new Refund()]);
    assert.ok(refund instanceof Refund);
    assert.deepEqual(await turn("m1", () => Promise.all([refund.invoke(order), refund.invoke(order)])), [
      { id: 1 },
      { id: 1 },
    ]);
  });
});
