import type { Client } from "@modelcontextprotocol/sdk/client/index.js";

export class ToolBridge {
  constructor(private client: Client, private readonly reconnect: () => Promise<Client>) {}

  async call(name: string, input: Record<string, unknown>) {
    try {
      return await this.client.callTool({ name, arguments: input }, undefined, { timeout: 30_000 });
    } catch (error) {
      console.warn(`${name} failed; reconnecting`, error);
      this.client = await this.reconnect();
      const text = JSON.stringify({ ok: false, outcome: "unknown", safeToRetry: false, error: String(error) });
      return { isError: true, content: [{ type: "text", text }] };
    }
  }
}
