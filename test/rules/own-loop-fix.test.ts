import assert from "node:assert/strict";
import { LOOPS, openAi } from "./loops.ts";
import { assertHolds } from "./samples.ts";
import { repairedWhole } from "./whole.ts";

const { "tools.ts": TOOLS, "agent.ts": AGENT } = LOOPS["OpenAI, with a switch"];
const repaired = (agent, more = {}) => repairedWhole({ "tools.ts": TOOLS, "agent.ts": agent, ...more });
const ARGS = "const args = JSON.parse(call.function.arguments);";

function leftAlone(agent, reason) {
  const { text, left } = repaired(agent);
  assert.doesNotMatch(text, /guardToolCall|guardStep/);
  assert.match(left.map(({ refusal }) => refusal).join(), reason);
}

describe("the whole repair of a loop that is written by hand", () => {
  for (const [name, files] of Object.entries(LOOPS))
    it(`is safe, and leaves nothing: ${name}`, () => {
      const { text, left } = repairedWhole(files, false);
      assertHolds(text, "const turn = newTurn({ owner: [userId], turn: messageId });", "guardToolCall(", "keyed: true");
      assert.deepEqual(left, []);
    });

  it("guards the call that runs the tool, and no hook beside it", () => {
    const run = `${ARGS} await audit(call.function.name, args); const content = await executeTool(call.function.name, args);`;
    const { text } = repaired(`${openAi(run)}declare function audit(...all: unknown[]): Promise<void>;`);
    assert.equal(text.match(/guardToolCall\(/g).length, 1);
    assertHolds(text, "input: args }, (args) => executeTool(");
  });

  it("takes all that the model gave for the input", () => {
    assertHolds(repairedWhole(LOOPS["OpenAI, with a branch for each tool"]).text, "input: { orderId, cents }");
  });

  it("gives two dispatchers of one loop one turn", () => {
    const run = `${ARGS} const content = round > 2
      ? await executeTool(call.function.name.slice(1), args) : await executeTool(call.function.name, args);`;
    const { text } = repaired(openAi(run));
    assert.deepEqual([text.match(/newTurn\(/g).length, text.match(/guardToolCall\(/g).length], [1, 2]);
  });

  it("makes a turn of one run where the message has no id, and still names its owner", () => {
    const { text, left } = repaired(AGENT.replaceAll("messageId", "topic"));
    assertHolds(text, "const turn = newTurn({ owner: [userId] });");
    assert.deepEqual(left, []);
  });

  it("goes on to report a route that can be sent again with no ids, until it has them", () => {
    const route = (fields) => `import { answer } from "./agent.ts";
export async function POST(request: Request) {
  const { ${fields} } = await request.json();
  return Response.json(await answer({ who: "a", topic: "b", text }));
}`;
    const agent = AGENT.replaceAll("messageId", "topic").replaceAll("userId", "who");
    const { left } = repaired(agent, { "route.ts": route("text") });
    assert.deepEqual(
      left.map(({ messageId }) => messageId),
      ["noTurn"],
    );
    const withIds = repaired(agent, { "route.ts": route("userId, messageId, text") });
    assertHolds(withIds.text, "withTurn({ owner: [userId], turn: messageId }", "newTurn()");
    assert.deepEqual(withIds.left, []);
  });

  it("is not made where the loop goes on to the user's next message", () => {
    const chat = AGENT.replace(
      "return { messageId, reply: message.content };",
      `{ messages.push({ role: "user", content: prompt() }); continue; }`,
    );
    const { changed, left } = repaired(chat);
    assert.deepEqual([changed, left.length], [{}, 1]);
  });

  it("is refused where the input holds the call's id, which each try has anew", () => {
    const run = `const request = { ...JSON.parse(call.function.arguments), id: call.id };
      const content = await executeTool(call.function.name, request);`;
    leftAlone(openAi(run), /cannot be taken apart/);
  });

  it("is refused where the answer may hold the call's id, which a stored one would get wrong", () => {
    const run = `${ARGS} const content = await executeTool(call.function.name, args, call.id);`;
    leftAlone(
      openAi(run).replace(`{ role: "tool", tool_call_id: call.id, content }`, "content"),
      /cannot be taken apart/,
    );
  });

  it("is refused where the loop is retried, and no id ties its attempts together", () => {
    const retried = `import pRetry from "p-retry";\n${AGENT.replaceAll("messageId", "topic")}
export const ask = (text: string) => pRetry(() => answer({ userId: "a", topic: "b", text }));`;
    leftAlone(retried, /The turn is retried/);
  });

  it("still reports a step that a second loop runs bare", () => {
    const { changed } = repaired(AGENT);
    const { text } = repairedWhole({ ...changed, "other.ts": AGENT });
    assertHolds(text, "guardToolCall(");
  });

  it("accepts a guard in a helper, under withTurn", () => {
    const { changed } = repaired(AGENT);
    const helper = `import { guardToolCall } from "surefoot-runtime";
import { executeTool } from "./tools.ts";
export const run = (tool: string, input) => guardToolCall({ tool, input }, (input) => executeTool(tool, input));`;
    const result = repairedWhole({ "tools.ts": changed["tools.ts"], "run.ts": helper });
    assert.deepEqual([result.changed, result.left], [{}, []]);
  });
});
