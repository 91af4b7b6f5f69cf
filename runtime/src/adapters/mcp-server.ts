// An MCP server of either SDK generation. It is guarded at the protocol's level, so any way to declare a tool is covered.
import { processWide } from "../core/process-wide.ts";
import { MCP_ANSWERS } from "./mcp-answers.ts";
import { ownerOfRequest } from "./mcp-owner.ts";
import { listOf, membersOf, type Members, type Method } from "./members.ts";
import { isGuarded, type GuardToolsOptions } from "./options.ts";
import { adaptCall } from "./tool-call.ts";

type Handler = (request: Members, context: unknown) => Promise<unknown>;
/** The SDK's low-level `Server`. The first generation has no middleware, and both keep their handlers in this map. */
type Protocol = Members & { _requestHandlers: Map<string, Handler> };

const REPEAT = {
  type: "boolean",
  description: "Set to true only if the user wants this done again, after an identical call has succeeded.",
};

export function protocolOf(server: unknown): Protocol | undefined {
  return [server, membersOf(server).server]
    .map(membersOf)
    .find((one): one is Protocol => one._requestHandlers instanceof Map);
}

/** Each file that registers tools may guard its own. Of those that name a tool, the first counts, but every owner does. */
export function guardServer(server: Members, protocol: Protocol, added: GuardToolsOptions): void {
  const servers = processWide("guarded-servers.v1", () => new WeakMap<Protocol, GuardToolsOptions[]>());
  const all = servers.get(protocol) ?? [];
  servers.set(protocol, all);
  if (all.push(added) > 1) return;

  const handlers = protocol._requestHandlers;
  const find = handlers.get.bind(handlers);

  function optionsFor({ name, annotations }: Members): GuardToolsOptions | undefined {
    const onlyReads = membersOf(annotations).readOnlyHint === true;
    return all.find((one) => isGuarded(String(name), one) && (one.only !== undefined || !onlyReads));
  }

  function withRepeat(tool: Members): Members {
    if (!optionsFor(tool) || hasOwnRepeat(tool)) return tool;
    const schema = membersOf(tool.inputSchema);
    return { ...tool, inputSchema: { ...schema, properties: { ...membersOf(schema.properties), repeat: REPEAT } } };
  }

  async function listed(name: string, context: unknown): Promise<Members | undefined> {
    for (let params = {}; ;) {
      const page = membersOf(await find("tools/list")?.({ method: "tools/list", params }, context));
      const tool = listOf(page.tools)
        .map(membersOf)
        .find((one) => one.name === name);
      if (tool || !page.nextCursor) return tool;
      params = { cursor: page.nextCursor };
    }
  }

  async function call(next: Handler, request: Members, context: unknown): Promise<unknown> {
    const params = membersOf(request.params);
    const name = String(params.name);
    const { repeat, ...rest } = membersOf(params.arguments);
    let tool: Members = { name, annotations: membersOf(membersOf(server._registeredTools)[name]).annotations };
    // A listing may be costly, so it is made only where it matters.
    if (optionsFor(tool) && (repeat !== undefined || optionsFor(tool)?.acts === true))
      tool = (await listed(name, context)) ?? tool;
    const options = optionsFor(tool);
    // A task outlives its call, and has an id of its own to ask about.
    if (!options || params.task !== undefined) return next(request, context);
    const isOurs = !hasOwnRepeat(tool);
    const owners = all.filter((one) => "owner" in one).map((one) => one.owner);
    return adaptCall(
      {
        ...MCP_ANSWERS,
        tool: name,
        input: isOurs ? rest : params.arguments,
        repeat: isOurs && repeat === true,
        owner: ownerOfRequest(context, protocol.transport, owners),
        isPause: (result) => membersOf(result).resultType === "input_required",
        run: (input) =>
          next(
            input === rest && !params.arguments ? request : { ...request, params: { ...params, arguments: input } },
            context,
          ),
      },
      options,
    );
  }

  const guarded = (method: unknown, next: Handler): Handler =>
    method === "tools/call" ? (request, context) => call(next, request, context) : next;

  // For an older client, the second generation plays all rounds of `inputRequired` in one request. Each is a call.
  const rounds = protocol._invokeInputRequiredCapableHandler as Method | undefined;
  if (rounds)
    protocol._invokeInputRequiredCapableHandler = (method: unknown, next: Handler, ...rest: unknown[]): unknown =>
      rounds.call(protocol, method, guarded(method, next), ...rest);

  // At each look-up, so that it does not matter whether a tool is registered before or after.
  handlers.get = (method) => {
    const next = find(method);
    if (!next || method !== "tools/list") return next && (rounds ? next : guarded(method, next));
    return async (request, context) => {
      const result = membersOf(await next(request, context));
      return { ...result, tools: listOf(result.tools).map(membersOf).map(withRepeat) };
    };
  };
}

const hasOwnRepeat = ({ inputSchema }: Members): boolean => "repeat" in membersOf(membersOf(inputSchema).properties);
