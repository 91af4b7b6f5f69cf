import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { acceptedContent, inputRequired } from "@modelcontextprotocol/server";
import { z } from "zod";
import { configure, guardTools } from "../../runtime/src/index.ts";
import { useFreshRuntime, useTemporaryFolder, viewOf } from "../runtime/support/helpers.ts";
import { useProvider } from "../runtime/support/provider.ts";
import { turn } from "./adapters/contract.ts";
import { about, GENERATIONS, text, withSessions } from "./adapters/mcp.ts";
import { inputSchema, order, reworded } from "./adapters/script.ts";

const MINUTE = 60_000;

for (const [generation, sdk] of Object.entries(GENERATIONS)) {
  describe(`guardTools on MCP's ${generation}`, () => {
    const runtime = useFreshRuntime();
    const folder = useTemporaryFolder();
    const api = useProvider();
    const clients = [];
    afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

    async function connect(transport, client = sdk.client()) {
      clients.push(client);
      await client.connect(transport);
      return client;
    }
    /** The SDK's own HTTP transports, with each request handed straight to the handler. */
    function overHttp(handle, { headers, authInfo, client } = {} as Record<string, never>) {
      const fetch = (url, init) => handle(new Request(url, init), { authInfo });
      return connect(new sdk.HttpClient(new URL("http://localhost/mcp"), { fetch, requestInit: { headers } }), client);
    }
    const call = (client, input: object = order, name = "refund") => client.callTool({ name, arguments: input });
    const said = async (result) => (await result).content.map((block) => block.text).join(" ");
    /** The number of the refund, and a star if the call says that it did nothing. */
    const gist = async (result) => (await said(result)).replace(/^\{"id":(\d+)\}/, "$1").replace(/ This was already done.*"repeat": true\.$/, "*");
    async function gists(...calls) {
      const all = [];
      for (const [client, input] of calls) all.push(await gist(call(client, input)));
      return all.join();
    }
    const refund = async (input) => text(await api.keyed(input));
    function shop(handler = refund, config = {}, options?) {
      const server = guardTools(new sdk.McpServer(about), options);
      server.registerTool("refund", { inputSchema, ...config }, handler);
      return server;
    }
    const serve = (make = () => shop()) => overHttp(sdk.stateless(make));
    const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });
    /** Makes all records look this much older. */
    function later(ms) {
      const get = (key) => runtime.store.get(key).then((entry) => entry && { ...entry, readAt: entry.readAt + ms });
      configure({ store: viewOf(runtime.store, { get }) });
    }

    it("does nothing for an identical call soon after a success, says so, and acts on `repeat`", async () => {
      const client = await serve(() => shop(refund, { inputSchema: inputSchema.strict() }));
      const [{ inputSchema: listed }] = (await client.listTools()).tools;
      assert.deepEqual([listed.properties.repeat.type, listed.required], ["boolean", ["orderId", "reason"]]);
      const inputs = [order, order, { ...order, repeat: false }, { ...order, repeat: true }, order, reworded];
      assert.equal(await gists(...inputs.map((input) => [client, input])), "1,1*,1*,2,2*,3");
      assert.deepEqual(api.acts, [order, order, reworded]);
      later(11 * MINUTE);
      assert.equal(await gist(call(client)), "4");
    });

    it("acts once for identical calls at once", async () => {
      const client = await serve();
      assert.deepEqual((await Promise.all([1, 2, 3].map(() => gist(call(client))))).sort(), ["1", "1*", "1*"]);
    });

    it("tells of an unknown outcome beside an output schema, and completes it when it is reworded", async () => {
      const handler = (input) => api.keyed(input).then((made) => ({ ...text(made), structuredContent: made }));
      const client = await serve(() => shop(handler, { outputSchema: z.object({ id: z.number() }) }));
      await client.listTools();
      api.faults.push("lost");
      const first = await call(client);
      assert.deepEqual([first.isError, JSON.parse(await said(first)).safeToRetry], [true, true]);
      for (const input of [reworded, reworded, order]) assert.deepEqual((await call(client, input)).structuredContent, { id: 1 });
    });

    it("holds back an unknown outcome with no key until it is repeated on purpose", async () => {
      const client = await serve(() => shop(async (input) => text(await api.unkeyed(input))));
      api.faults.push("lost");
      for (const input of [order, order, reworded]) assert.match(await said(call(client, input)), /Do not call again/);
      assert.equal(await gist(call(client, { ...order, repeat: true })), "2");
      later(11 * MINUTE);
      assert.equal(await gist(call(client)), "3");
    });

    it("blocks nothing after a refusal, and still knows the success before a refused repeat", async () => {
      const client = await serve();
      api.faults.push(402, undefined, 402);
      assert.equal(await gists([client], [client], [client, { ...order, repeat: true }], [client]), "HTTP 402,1,HTTP 402,1*");
    });

    it("guards a tool with no input, and leaves a tool its own `repeat`", async () => {
      const client = await serve(() => {
        const server = shop(refund, { inputSchema: z.object({ repeat: z.string() }) });
        server.registerTool("ping", {}, () => refund({}));
        return server;
      });
      const ping = (input?) => gist(client.callTool({ name: "ping", arguments: input }));
      assert.deepEqual([await ping(), await ping({}), await ping({ repeat: true })], ["1", "1*", "2"]);
      await call(client, { repeat: "weekly" });
      assert.deepEqual(api.acts.at(-1), { repeat: "weekly" });
      assert.equal((await client.listTools()).tools[0].inputSchema.properties.repeat.type, "string");
    });

    it("guards the tools that several calls name, before or after they are registered, and no other", async () => {
      const names = ["refund", "credit", "list"];
      const client = await serve(() => {
        const server = shop(refund, {}, { only: ["refund"] });
        for (const name of names.slice(1)) server.registerTool(name, { inputSchema }, refund);
        guardTools(server, { only: ["credit", "refund"] });
        return server;
      });
      assert.deepEqual((await client.listTools()).tools.map((tool) => "repeat" in tool.inputSchema.properties), [true, true, false]);
      for (const name of [...names, ...names]) await call(client, order, name);
      assert.equal(api.acts.length, 4);
    });

    it("does not reach the store for a tool that is marked as read-only", async () => {
      const keys = [];
      configure({ store: viewOf(runtime.store, { swap: (key) => Promise.reject(keys.push(key)) }) });
      const client = await serve(() => shop(async () => text("read"), { annotations: { readOnlyHint: true } }));
      assert.deepEqual([await said(call(client)), keys], ['"read"', []]);
    });

    it("guards a low-level Server whose tools are said to act", async () => {
      const client = await serve(() => {
        const server = guardTools(new sdk.Server(about, { capabilities: { tools: {} } }), { acts: true });
        const listed = (name, annotations?) => [{ name, inputSchema: { type: "object" }, annotations }];
        server.setRequestHandler(sdk.methods.list, ({ params }) =>
          params?.cursor ? { tools: listed("list", { readOnlyHint: true }) } : { tools: listed("refund"), nextCursor: "2" },
        );
        server.setRequestHandler(sdk.methods.call, async ({ params }) => text(await api.send(params.arguments)));
        return server;
      });
      assert.equal(await gists([client], [client], [client, { ...order, repeat: true }]), "1,1*,2");
      assert.deepEqual([await gist(call(client, {}, "list")), await gist(call(client, {}, "list"))], ["3", "4"]);
      api.faults.push("lost");
      assert.match(await said(call(client, { orderId: "o2" })), /Do not call again/);
    });

    it("lets the model mend an invalid input of a tool that is said to act", async () => {
      const client = await serve(() => shop(async (input) => text(await api.send(input)), {}, { acts: true }));
      assert.match(await gists([client, { orderId: "o1" }], [client]), /validation error.*,1$/s);
    });

    const SERVINGS = { stateless: sdk.stateless, ...(!sdk.hasNoSessions && { session: (make) => withSessions(sdk, make) }) };
    for (const [name, handlerOf] of Object.entries(SERVINGS)) {
      describe(`over ${name} HTTP`, () => {
        /** Each caller connects anew, and makes the same call. */
        async function callers(make, ...all) {
          const handle = handlerOf(make);
          return gists(...(await Promise.all(all.map(async (caller) => [await overHttp(handle, caller)]))));
        }

        it("knows a credential again, and keeps it from others", async () => {
          const [traced, keyed] = [{ headers: { ...bearer("a").headers, "x-request-id": "7" } }, { headers: { "x-api-key": "a" } }];
          assert.equal(await callers(() => shop(), bearer("a"), bearer("b"), traced, keyed), "1,2,1*,3");
        });

        it("knows a verified user across tokens, and keeps apart the users of one client", async () => {
          const user = (userId, token) => ({ ...bearer(token), authInfo: { token, clientId: "c", scopes: [], extra: { userId } } });
          assert.equal(await callers(() => shop(), user("ann", "a"), user("bob", "b"), user("ann", "c")), "1,2,1*");
        });

        it("keeps apart the owners that any call of guardTools names", async () => {
          const make = ({ requestInfo }) =>
            guardTools(shop(), { only: ["other"], owner: [requestInfo.headers.get("x-vercel-visitor")] });
          const visitor = (id) => ({ headers: { "x-vercel-visitor": id } });
          assert.equal(await callers(make, visitor("ann"), visitor("bob"), visitor("ann"), {}, {}), "1,2,1*,3,4");
        });

        it("keeps apart callers with no credential, by their session or else their address", async () => {
          const from = (address) => ({ headers: { "x-forwarded-for": address, "x-stage": "live" } });
          const expected = name === "session" ? "1,2,3" : "1,2,1*";
          assert.equal(await callers(() => shop(), from("127.0.0.2"), from("127.0.0.3"), from("127.0.0.2")), expected);
        });
      });
    }

    it("keeps apart the users that one client names in _meta", async () => {
      const client = await serve();
      const as = (subject) => gist(client.callTool({ name: "refund", arguments: order, _meta: { "openai/subject": subject } }));
      assert.deepEqual([await as("ann"), await as("bob"), await as("ann")], ["1", "2", "1*"]);
    });

    if (!sdk.hasNoSessions) {
      it("keeps apart the connections within one process, and the owners of the turns that share one", async () => {
        async function inMemory() {
          const [near, far] = sdk.InMemoryTransport.createLinkedPair();
          await shop().connect(far);
          return connect(near);
        }
        const [first, second] = [await inMemory(), await inMemory()];
        assert.equal(await gists([first], [second], [first]), "1,2,1*");
        const as = (owner) => turn("m1", () => gist(call(first)), owner);
        assert.deepEqual([await as("ann"), await as("bob"), await as("ann")], ["3", "4", "3*"]);
      });
    }

    function overStdio(env) {
      const args = ["--import", "tsx", path.join(import.meta.dirname, "adapters", "mcp-stdio.ts"), generation, folder.path];
      return connect(new sdk.StdioClient({ command: process.execPath, args, env }));
    }

    it("on stdio, knows its calls after a restart or a crash, and keeps them from a server with other settings", async () => {
      const [first, other] = await Promise.all([overStdio({ SHOP: "a", PORT: "1" }), overStdio({ SHOP: "b" })]);
      assert.equal(await gists([first], [other]), "1,2");
      writeFileSync(path.join(folder.path, "dies"), "");
      await assert.rejects(call(first, { orderId: "o2" }), /Connection closed/);
      const restarted = await overStdio({ SHOP: "a", PORT: "2" });
      assert.match(await gists([restarted], [restarted, { orderId: "o2" }]), /^1\*,.*Do not call again/);
      assert.equal(readFileSync(path.join(folder.path, "ledger")).length, 3);
    });

    if (generation === "sdk 1") return;
    for (const when of ["before", "after"]) {
      it(`acts once for a tool that needs input ${when} its step, however long the answer takes`, async () => {
        const requestedSchema = z.object({ yes: z.boolean() });
        async function handler(input, { mcpReq }) {
          const made = when === "after" && (await refund(input));
          if (acceptedContent(mcpReq.inputResponses, "sure", requestedSchema)) return made || refund(input);
          return inputRequired({ inputRequests: { sure: inputRequired.elicit({ message: "Sure?", requestedSchema }) } });
        }
        let asked = 0;
        const client = sdk.client();
        client.setRequestHandler("elicitation/create", () => {
          if (asked++ === 0) later(30 * MINUTE);
          return { action: "accept", content: { yes: true } };
        });
        await overHttp((SERVINGS.session ?? SERVINGS.stateless)(() => shop(handler)), { client });
        assert.equal(await gist(call(client)), "1");
        later(0);
        assert.equal(await gists([client], [client, { ...order, repeat: true }]), "1*,2");
        assert.deepEqual([asked, api.acts.length], [2, 2]);
      });
    }
  });
}
