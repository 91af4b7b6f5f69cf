// A member's assistant. It connects anew for each call, so request ids repeat.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export class Member {
  #wish = 0;

  constructor(judge) {
    this.judge = judge;
    this.id = judge.customer();
    this.token = crypto.randomUUID();
  }

  /** Makes a call. `acts` is what the provider does if it succeeds. The same call again is a retry. */
  async call(instance, { name, input = {}, acts = [] }, { repeat = false } = {}) {
    const result = await this.judge.call(this.#send(instance, name, input, repeat));
    this.judge.shown(this.id, result);
    const ok = !this.judge.isFailure(result);
    if (ok) for (const act of acts) this.judge.toldOfSuccess(act, `${this.id} ${this.#wish}`);
    return { ok, said: JSON.stringify(result) };
  }

  /** The member wants the same thing once more. */
  repeat(instance, request) {
    this.#wish++;
    return this.call(instance, request, { repeat: true });
  }

  async #send({ url }, name, input, repeat) {
    const client = new Client({ name: "assistant", version: "1.0.0" });
    const requestInit = { headers: { authorization: `Bearer ${this.token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
    try {
      const { tools } = await client.listTools();
      const offered = tools.find((tool) => tool.name === name).inputSchema.properties?.repeat;
      return await client
        .callTool({ name, arguments: repeat && offered ? { ...input, repeat } : input })
        .catch((error) => ({ isError: true, error: error.message }));
    } finally {
      await client.close();
    }
  }
}
