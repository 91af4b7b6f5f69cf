// An MCP server of either SDK generation. It is guarded at the protocol's level, so any way to declare a tool is covered.
import { isObject } from "../core/arguments.ts";
import { processWide } from "../core/process-wide.ts";
import { idsText } from "../workflows/turn.ts";
import { MCP_ANSWERS } from "./mcp-answers.ts";
import { ownerOfRequest } from "./mcp-owner.ts";
import { guardToolCall, isGuarded, membersOf, type GuardToolsOptions, type Members } from "./tool-call.ts";

type Handler = (request: Members, context: unknown) => Promise<Members>;
type Handlers = Map<string, Handler>;

const REPEAT = {
  type: "boolean",
  description: "Set to true only if the user wants this done again, after an identical call has succeeded.",
};

/** The first generation has no middleware, and both keep their handlers in this map. */
export function handlersOf(server: unknown): Handlers | undefined {
  const { _requestHandlers: handlers } = membersOf(membersOf(server).server ?? server);
  return handlers instanceof Map ? (handlers as Handlers) : undefined;
}

/** Each file that registers tools may guard its own. Of those that name a tool, the first counts. */
export function guardServer(handlers: Handlers, added: GuardToolsOptions): void {
  idsText("owner", added.owner);
  const servers = processWide("guarded-servers.v1", () => new WeakMap<Handlers, GuardToolsOptions[]>());
  const all = servers.get(handlers) ?? [];
  servers.set(handlers, all);
  if (all.push(added) > 1) return;

  const find = handlers.get.bind(handlers);
  const optionsFor = (name: unknown): GuardToolsOptions | undefined => all.find((one) => isGuarded(String(name), one));
  const isListedToGuard = ({ name, annotations }: Members): boolean => {
    const options = optionsFor(name);
    return !!options && (options.only !== undefined || membersOf(annotations).readOnlyHint !== true);
  };

  const list =
    (next: Handler): Handler =>
    async (request, context) => {
      const result = await next(request, context);
      const tools = (result.tools as Members[]).map((tool) => {
        const schema = membersOf(tool.inputSchema);
        if (!isListedToGuard(tool) || hasOwnRepeat(tool)) return tool;
        return { ...tool, inputSchema: { ...schema, properties: { ...membersOf(schema.properties), repeat: REPEAT } } };
      });
      return { ...result, tools };
    };

  /** Asked only when it matters, since a listing may be costly. */
  async function listed(name: string, context: unknown): Promise<Members> {
    const result = await find("tools/list")?.({ method: "tools/list", params: {} }, context);
    return (result?.tools as Members[] | undefined)?.find((tool) => tool.name === name) ?? {};
  }

  const call =
    (next: Handler): Handler =>
    async (request, context) => {
      const params = membersOf(request.params);
      const name = String(params.name);
      const options = optionsFor(name);
      // A task outlives its call, and has an id of its own to ask about.
      if (!options || params.task !== undefined) return next(request, context);
      const { repeat, ...rest } = membersOf(params.arguments);
      const tool = repeat !== undefined || options.acts === true ? await listed(name, context) : { name };
      if (tool.name && !isListedToGuard(tool)) return next(request, context);
      const isOurs = !hasOwnRepeat(tool);
      const run = (input: unknown): Promise<Members> =>
        next(params.arguments ? { ...request, params: { ...params, arguments: input } } : request, context);
      const answer = guardToolCall(
        {
          ...MCP_ANSWERS,
          tool: name,
          input: isOurs ? rest : params.arguments,
          repeat: isOurs && repeat === true,
          owner: ownerOfRequest(context, idsText("owner", options.owner)),
          isPause: (result) => isObject(result) && result.resultType === "input_required",
          run,
        },
        options,
      );
      return (await answer) as Members;
    };

  // At each look-up, so that it does not matter whether a tool is registered before or after.
  handlers.get = (method) => {
    const next = find(method);
    return next && (method === "tools/call" ? call(next) : method === "tools/list" ? list(next) : next);
  };
}

const hasOwnRepeat = ({ inputSchema }: Members): boolean => "repeat" in membersOf(membersOf(inputSchema).properties);
