import { checkObject, isObject } from "../core/arguments.ts";
import { guardExecute } from "./execute.ts";
import { guardLangChainTool } from "./langchain.ts";
import { guardHandler } from "./mcp-answers.ts";
import { guardServer, protocolOf } from "./mcp-server.ts";
import { membersOf, textOf, type Members } from "./members.ts";
import { guardFunctionTool } from "./openai-agents.ts";
import { checkOptions, isGuarded, type GuardToolsOptions } from "./options.ts";

/** By the method that runs a tool. LangChain's tools have an `invoke` too, so the order counts. */
const ADAPTERS = [
  ["_call", guardLangChainTool],
  ["execute", guardExecute],
  ["invoke", guardFunctionTool],
  ["handler", guardHandler],
] as const;

/**
 * Makes each call of these tools a small workflow, whose steps act at most once. It takes a record or a list of tools,
 * and gives guarded copies; or an MCP server, which it guards in place. Tools that the provider runs are left as they are.
 */
export function guardTools<T extends object | undefined>(tools: T, given: GuardToolsOptions = {}): T {
  checkOptions(given);
  const options = { ...given };
  if (tools === undefined) return tools;
  checkObject("The first argument of guardTools", tools);
  // The Claude Agent SDK keeps its server in `instance`.
  const { type, instance, then, connect } = tools as Members;
  const server = membersOf(type === "sdk" ? instance : tools);
  const protocol = protocolOf(server);
  if (protocol) {
    guardServer(server, protocol, options);
    return tools;
  }
  if (typeof then === "function") throw new TypeError("guardTools was given a promise. Await the tools first.");
  if (typeof connect === "function" || adapterOf(tools as Members))
    throw new TypeError("guardTools takes a record or a list of tools, or a server of the MCP SDK.");
  const guard = (tool: unknown, key?: string): unknown => (isObject(tool) ? guardTool(tool, key, options) : tool);
  if (Array.isArray(tools)) return tools.map((tool) => guard(tool)) as T;
  return Object.fromEntries(Object.entries(tools).map(([key, tool]) => [key, guard(tool, key)])) as T;
}

const adapterOf = (tool: Members): (typeof ADAPTERS)[number] | undefined =>
  ADAPTERS.find(([method]) => typeof tool[method] === "function");

function guardTool(tool: Members, key: string | undefined, options: GuardToolsOptions): Members {
  const name = key ?? textOf(tool.name ?? tool.id);
  const [, adapter] = adapterOf(tool) ?? [];
  return adapter && name !== undefined && isGuarded(name, options) ? adapter(name, tool, options) : tool;
}
