import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A provider that removes duplicates by `Idempotency-Key`. It answers `/v1/…` as Stripe would. */
export async function startShop() {
  const shop = { url: "", port: 0, charges: [], refunds: [], orders: new Map(), refusesWrites: false, reset, stop };
  const answers = new Map();

  function handle(method, path, body) {
    const [, kind, id] = path.replace(/^\/v1/, "").split("/");
    if (method === "POST" && !id)
      return { id: `${kind}_${(kind === "refunds" ? shop.refunds : shop.charges).push(body)}` };
    if (method !== "GET" && !shop.refusesWrites) Object.assign(shop.orders.get(id), body);
    return { ...shop.orders.get(id), servedAt: performance.now() };
  }

  const server = createServer(async (request, response) => {
    const sent = await text(request);
    const body = sent.startsWith("{") ? JSON.parse(sent) : Object.fromEntries(new URLSearchParams(sent));
    const key = request.headers["idempotency-key"];
    const answer = answers.get(key) ?? handle(request.method, request.url, body);
    if (key) answers.set(key, answer);
    response.writeHead(shop.refusesWrites && request.method === "PUT" ? 422 : 200, {
      "content-type": "application/json",
    });
    response.end(JSON.stringify(answer));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  shop.port = server.address().port;
  shop.url = `http://127.0.0.1:${shop.port}`;

  function reset() {
    answers.clear();
    Object.assign(shop, { charges: [], refunds: [], refusesWrites: false });
    shop.orders.set("o1", { id: "o1", status: "paid", amount: 500, address: "Old Road 1", views: 0 });
  }

  function stop() {
    server.closeAllConnections();
    server.close();
  }

  return shop;
}
