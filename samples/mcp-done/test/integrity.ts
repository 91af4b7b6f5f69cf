import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import type { Wire } from "surefoot-runtime/testing";
import { serve, type Reply } from "../../test/http.ts";
import type { Sample } from "../../test/sample.ts";

type Order = { address: string; shipped: boolean };

export const sample: Sample<Order, { orderId: string; address: string }> = {
  title: 'An MCP server says "Done" to a failed write',

  async start(source, defer) {
    let wire: Wire;
    let order: Order;
    process.env.SHOP_API_URL = await serve(defer, ({ route, body }) =>
      wire.write(route, (): Reply => {
        if (route !== "PATCH /orders/1042" || !body.address) return [404, { error: "No such order" }];
        if (order.shipped) return [409, { error: "This order has been shipped" }];
        order.address = body.address;
        return [200, order];
      }),
    );
    const { server } = await import(new URL("server.ts", source).href);
    const client = new Client({ name: "assistant", version: "1.0.0" });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await Promise.all([server.connect(far), client.connect(near)]);
    defer(() => client.close());
    return {
      world: {
        reset: (newWire) => ([wire, order] = [newWire, { address: "1 Old Road", shipped: false }]),
        snapshot: () => order,
        expected: (before, { address }) => (before.shipped ? before : { ...before, address }),
        interfere: () => (order.shipped = true),
      },
      input: { orderId: "1042", address: "2 New Street" },
      tool: (input) => client.callTool({ name: "change_address", arguments: input }),
    };
  },
};
