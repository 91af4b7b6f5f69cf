// Cloudflare's chat agent in workerd, with its records in its own storage.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { builtinModules, createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { Miniflare, Response } from "miniflare";
import { storeConformance } from "../../runtime/src/conformance.ts";
import { eventually } from "../runtime/support/helpers.ts";
import { useProvider } from "../runtime/support/provider.ts";
import { order, reworded } from "./adapters/script.ts";

// The copy in this folder has no binary.
const { buildSync } = createRequire(new URL("../../package.json", import.meta.url))("esbuild");

describe("guardTools on Cloudflare's agents", () => {
  const api = useProvider();
  let script, folder, worker;
  const start = () =>
    (worker = new Miniflare({
      // `cf: false` keeps Miniflare off the network.
      cf: false,
      host: "127.0.0.1",
      modules: [{ type: "ESModule", path: "worker.mjs", contents: script }],
      compatibilityDate: "2026-04-01",
      compatibilityFlags: ["nodejs_compat"],
      durableObjects: { Support: { className: "Support", useSQLite: true } },
      durableObjectsPersist: folder,
      serviceBindings: {
        PROVIDER: async (request) => api.send(...(await request.json())).then(Response.json, () => new Response("", { status: 504 })),
      },
    }));
  before(() => {
    script = buildSync({
      entryPoints: [path.join(import.meta.dirname, "adapters", "chat-agent.ts")],
      conditions: ["workerd", "worker", "browser"],
      external: ["cloudflare:*", "node:*", ...builtinModules],
      ...{ bundle: true, format: "esm", write: false },
    }).outputFiles[0].text;
    folder = mkdtempSync(path.join(tmpdir(), "surefoot-agents-"));
    start();
  });
  after(async () => {
    await worker?.dispose();
    if (folder) rmSync(folder, { recursive: true, force: true });
  });

  const get = (route, init?) => worker.dispatchFetch(`http://localhost/agents/support/${route}`, init);
  const message = (id, ...steps) => ({ id, role: "user", parts: [{ type: "text", text: JSON.stringify(steps) }] });

  /** Sends one frame as the chat's client does, and gives the chunks of the answer. */
  async function send(chat, frame) {
    const { webSocket } = await get(chat, { headers: { upgrade: "websocket" } });
    const frames = [];
    webSocket.addEventListener("message", ({ data }) => frames.push(JSON.parse(data)));
    webSocket.accept();
    webSocket.send(JSON.stringify(frame));
    await eventually(() => frames.some(({ done }) => done));
    webSocket.close();
    return frames.filter(({ body }) => body).map(({ body }) => JSON.parse(body));
  }
  const say = (chat, ...messages) =>
    send(chat, { type: "cf_agent_use_chat_request", id: crypto.randomUUID(), init: { method: "POST", body: JSON.stringify({ messages, trigger: "regenerate-message" }) } });
  const idsIn = async (chunks) => (await chunks).filter(({ output }) => output).map(({ output }) => output.id);

  it("acts once in a turn, also when it is sent again after a restart, and again in another turn or chat", async () => {
    const twice = (id) => message(id, [order], [order]);
    assert.deepEqual(await idsIn(say("ann", twice("m1"))), [1, 1]);
    await worker.dispose();
    start();
    assert.deepEqual(await idsIn(say("ann", twice("m1"))), [1, 1]);
    assert.deepEqual(await idsIn(say("ann", twice("m1"), twice("m2"))), [2, 2]);
    assert.deepEqual(await idsIn(say("bob", twice("m1"))), [3, 3]);
  });

  it("carries an unknown outcome into the next turn", async () => {
    api.faults.push("lost");
    const first = message("m1", [order]);
    assert.match(JSON.stringify(await say("cy", first)), /Call again with the same input/);
    assert.deepEqual([await idsIn(say("cy", first, message("m2", [reworded]))), api.acts], [[1], [order]]);
  });

  it("acts once for calls that are approved", async () => {
    const large = { ...order, orderId: "large" };
    const parts = async (state) => (await (await get("di/get-messages")).json()).at(-1).parts.filter((part) => part.state === state);
    await say("di", message("m1", [large], [large]));
    for (const count of [1, 2]) {
      await eventually(async () => (await parts("approval-requested")).length === 1);
      const [{ toolCallId }] = await parts("approval-requested");
      await send("di", { type: "cf_agent_tool_approval", toolCallId, approved: true, autoContinue: true });
      await eventually(async () => (await parts("output-available")).length === count);
    }
    assert.deepEqual([await idsIn(parts("output-available")), api.acts], [[1, 1], [large]]);
  });

  describe("durableObjectStore", () => {
    for (const [index, { name }] of storeConformance.entries())
      it(name, async () => assert.equal(await (await get(`store?check=${index}`)).text(), "passed"));
  });
});
