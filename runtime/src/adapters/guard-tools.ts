import { check, checkObject, checkOptionNames, isObject } from "../core/arguments.ts";
import { processWide } from "../core/process-wide.ts";
import { checkStore } from "../stores/store.ts";
import { guardExecute } from "./execute.ts";
import { guardLangChainTool } from "./langchain.ts";
import { guardHandler } from "./mcp-answers.ts";
import { guardServer, handlersOf } from "./mcp-server.ts";
import { guardFunctionTool } from "./openai-agents.ts";
import { isGuarded, textOf, type GuardToolsOptions, type Members } from "./tool-call.ts";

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
  const handlers = handlersOf(tools);
  if (handlers) {
    guardServer(handlers, options);
    return tools;
  }
  const { then, connect } = tools as Members;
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
  const [method, adapter] = adapterOf(tool) ?? [];
  // A set is often made of sets, and a call inside its own guard would wait for itself.
  const guarded = processWide("guarded-tools.v1", () => new WeakSet<object>());
  if (!method || !adapter || name === undefined || !isGuarded(name, options) || guarded.has(tool[method] as object))
    return tool;
  const copy = adapter(name, tool, options);
  guarded.add(copy[method] as object);
  return copy;
}

function checkOptions(options: GuardToolsOptions): void {
  checkOptionNames("The second argument of guardTools", options, ["only", "acts", "turn", "owner", "store"]);
  const { only, acts, store } = options;
  const areNames = (names: unknown): boolean => Array.isArray(names) && names.every((name) => typeof name === "string");
  check(only === undefined || areNames(only), "only", "a list of names", only);
  check(acts === undefined || acts === true || areNames(acts), "acts", "true or a list of names", acts);
  if (store !== undefined) checkStore(store);
}
