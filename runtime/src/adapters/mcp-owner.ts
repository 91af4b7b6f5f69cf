// Whose call an MCP request is. All that may name a user counts: too much costs a duplicate, too little a leak.
import { isObject } from "../core/arguments.ts";
import { digestOf } from "../workflows/gist.ts";
import { membersOf } from "./tool-call.ts";

/** What the protocol, a client library or a proxy adds to each request. */
const SAYS_NOTHING_OF_USER =
  /^(accept|content-|sec-|mcp-|cf-(?!access)|x-(b3|amzn(?!-oidc)|amz-cf|vercel|envoy|datadog|cloud|nf)-|fly-)|^(host|connection|keep-alive|te|transfer-encoding|user-agent|date|via|forwarded|origin|referer|priority|pragma|cache-control|baggage|cdn-loop|last-event-id|x-real-ip|x-forwarded-(for|port|proto|host)|x-codex-turn-metadata)$|trace|(request|correlation)-(id|start)$/;
const NAMES_ACCOUNT =
  /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!ORITY|_SOCK)|ACCOUNT|USER|EMAIL|TENANT|ORG|TEAM|WORKSPACE|PROJECT|CUSTOMER|_UR[IL]$|_ID$/;
/** What a terminal or a process manager sets anew for each process. */
const NAMES_PROCESS = /SESSION|WINDOW|INVOCATION|INSTANCE|^npm_/;

export function ownerOfRequest(context: unknown, given: string | undefined): string {
  const { sessionId, requestInfo, http, authInfo = membersOf(http).authInfo } = membersOf(context);
  const request = requestInfo ?? membersOf(http).req;
  const { token, clientId, extra } = membersOf(authInfo);
  const user = membersOf(extra).userId ?? membersOf(extra).sub;
  // A token is refreshed now and then, so the user that it was verified to be goes first.
  const headers = headersOf(request).filter(([name]) => !(user !== undefined && name === "authorization"));
  const credentials = [
    ...(authInfo ? [clientId, user ?? token, membersOf(extra).tenantId, membersOf(extra).orgId] : []),
    ...headers,
  ];
  // A client that reconnects gets a new session, and must still be known.
  const caller = credentials.length > 0 ? credentials : (sessionId ?? (request ? null : accountOfProcess()));
  return digestOf([given, addressOf(request), caller]).slice(0, 32);
}

function headersOf(request: unknown): [string, unknown][] {
  const { headers } = membersOf(request);
  const all =
    isObject(headers) && Symbol.iterator in headers
      ? [...(headers as unknown as Headers)]
      : Object.entries(membersOf(headers));
  return all.filter(([name]) => !SAYS_NOTHING_OF_USER.test(name.toLowerCase())).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Less the port, which differs between instances, and the old transport's session. */
function addressOf(request: unknown): string | undefined {
  const { url } = membersOf(request);
  if (!url) return undefined;
  const { hostname, pathname, searchParams } = new URL(String(url), "http://localhost");
  searchParams.delete("sessionId");
  return `${hostname}${pathname}?${searchParams}`;
}

/** A server on stdio acts for whoever started it, with the credentials that they gave it. */
function accountOfProcess(): unknown {
  const { env, argv = [] } = membersOf((globalThis as { process?: unknown }).process);
  const named = Object.entries(membersOf(env)).filter(
    ([name]) => NAMES_ACCOUNT.test(name) && !NAMES_PROCESS.test(name),
  );
  return [Object.fromEntries(named), (argv as string[]).slice(1)];
}
