import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { InjectedFaultError } from "surefoot-runtime/testing";
import type { Defer } from "./sample.ts";

export interface Request {
  /** Such as `GET /orders/1`. */
  route: string;
  headers: IncomingHttpHeaders;
  /** From JSON or a form. */
  body: Record<string, string>;
}

export type Reply = [status: number, body: unknown];

/** Serves JSON on loopback, and returns the address. A lost reply is a gateway's 504, as it mostly is in real life. */
export async function serve(defer: Defer, answer: (request: Request) => Reply | Promise<Reply>): Promise<string> {
  const server = createServer(async (request, response) => {
    let reply: Reply;
    try {
      const { method, url = "", headers } = request;
      const raw = await text(request);
      const body = raw.startsWith("{") ? JSON.parse(raw) : Object.fromEntries(new URLSearchParams(raw));
      reply = await answer({ route: `${method} ${url.replace(/\?.*/, "")}`, headers, body });
    } catch (error) {
      const isInjected = error instanceof InjectedFaultError;
      reply = [isInjected ? 504 : 500, { error: { message: isInjected ? "Gateway timeout" : String(error) } }];
    }
    response.writeHead(reply[0], { "Content-Type": "application/json" }).end(JSON.stringify(reply[1]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
