// Whose call an MCP request is. All that may name a user counts: too much costs a duplicate, too little a leak.
import { isObject } from "../core/arguments.ts";
import { randomId } from "../core/crypto.ts";
import { digestOf } from "../workflows/gist.ts";
import { currentTurn, idsText, type TurnIds } from "../workflows/turn.ts";
import { listOf, membersOf } from "./members.ts";
import { turnOfRun } from "./turn-of-call.ts";

/** What the protocol, a client library or a proxy adds to each request. */
const SAYS_NOTHING_OF_USER =
  /^(accept|content-|sec-|mcp-|cf-(?!access)|x-(b3|amzn(?!-oidc)|amz-cf|vercel|envoy|datadog|cloud|nf)-|fly-)|^(host|connection|keep-alive|te|transfer-encoding|user-agent|date|via|forwarded|origin|referer|priority|pragma|cache-control|baggage|cdn-loop|last-event-id|x-real-ip|x-forwarded-(for|port|proto|host)|x-codex-turn-metadata)$|trace|(request|correlation)-(id|start)$/;
const IS_CREDENTIAL = /auth|token|key|secret|user|email|oidc|jwt/;
/** A client that serves many people under one credential may say whom in `_meta`. */
const NAMES_USER = /user|subject|tenant|account|organi[sz]ation|conversation/i;
const LOCATES_CLIENT = /^(user-agent|x-forwarded-for|x-real-ip|cf-connecting-ip|fly-client-ip)$/;
/** What a shell, a terminal or a process manager sets anew for each process. */
const NAMES_PROCESS =
  /^(_|PATH|SHLVL|OLDPWD|HOSTNAME|DISPLAY|TMPDIR|COLUMNS|LINES|JOURNAL_STREAM|TRACEPARENT)$|^(npm|NODE|TSX|XDG|SSH|DBUS|VSCODE|I?TERM|WT|TMUX)(_|$)|(^|_)(PID|PORT|TTY|SESSION_?ID|WINDOW_?ID|INVOCATION_ID|INSTANCE(_ID)?)$/;

type Header = [name: string, value: unknown];

export function ownerOfRequest(context: unknown, transport: unknown, owners: readonly TurnIds["owner"][]): string {
  const given = [...new Set(owners.map((owner) => idsText("owner", owner)))];
  const {
    sessionId,
    requestInfo,
    mcpReq,
    _meta = membersOf(mcpReq)._meta,
    http,
    authInfo = membersOf(http).authInfo,
  } = membersOf(context);
  const request = requestInfo ?? membersOf(http).req;
  const { token, clientId, extra } = membersOf(authInfo);
  const { userId, sub, tenantId, orgId } = membersOf(extra);
  const user = userId ?? sub;
  const headers = headersOf(request);
  // A token is refreshed now and then, so the user that it was verified to be goes first.
  const own = headers.filter(([name]) => !SAYS_NOTHING_OF_USER.test(name) && !(user && name === "authorization"));
  const meta = Object.fromEntries(Object.entries(membersOf(_meta)).filter(([name]) => NAMES_USER.test(name)));
  const known = [given, addressOf(request), clientId, user ?? token, tenantId, orgId, own, meta];

  // A client that reconnects gets a new session, and must still be known. So that counts only where nothing else does.
  const isNamed = given.some(Boolean) || !!authInfo || own.some(([name]) => IS_CREDENTIAL.test(name));
  if (given.includes(undefined) && !sessionId && request && !isNamed) return randomId();
  const place = request
    ? isNamed || (sessionId ?? headers.filter(([name]) => LOCATES_CLIENT.test(name)))
    : isStdio(transport)
      ? accountOfProcess()
      : (currentTurn()?.owner ?? (isNamed || (sessionId ?? turnOfRun([transport]).run)));
  return digestOf([known, place]).slice(0, 32);
}

function headersOf(request: unknown): Header[] {
  const { headers } = membersOf(request);
  const all: Header[] =
    isObject(headers) && Symbol.iterator in headers
      ? [...(headers as unknown as Headers)]
      : Object.entries(membersOf(headers));
  return all.map(([name, value]): Header => [name.toLowerCase(), value]).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Less the port, which differs between instances, and the old transport's session. */
function addressOf(request: unknown): string | undefined {
  const { url } = membersOf(request);
  if (!url) return undefined;
  const { hostname, pathname, searchParams } = new URL(String(url), "http://localhost");
  searchParams.delete("sessionId");
  return `${hostname}${pathname}?${searchParams}`;
}

const hostProcess = (): Record<string, unknown> => membersOf((globalThis as { process?: unknown }).process);

function isStdio(transport: unknown): boolean {
  const { _stdin: input } = membersOf(membersOf(transport)._wire ?? transport);
  return input !== undefined && input === hostProcess().stdin;
}

/** A server on stdio acts for whoever started it, with the settings that they gave it. */
function accountOfProcess(): unknown {
  const { env, argv, cwd } = hostProcess();
  const settings = Object.entries(membersOf(env)).filter(([name]) => !NAMES_PROCESS.test(name));
  return [Object.fromEntries(settings), listOf(argv).slice(1), typeof cwd === "function" && cwd()];
}
