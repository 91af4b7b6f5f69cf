import type { Handler } from "../../analysis/handlers/handler.ts";
import { isOneOff } from "../../analysis/handoffs/file-accesses.ts";
import { retryOfFailed } from "../../analysis/keys/retrying.ts";
import { isRuntimeCall } from "../../analysis/keys/runtime-calls.ts";
import { flowFrom, flowOfTool, hostAt, type ToolHost } from "../../analysis/keys/tool-turns.ts";
import { isOpenSet } from "../../analysis/keys/workflows.ts";
import { framesWith } from "../../analysis/links/mentions.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  closest,
  contains,
  functionAround,
  isCall,
  isFunction,
  isLoop,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import { refTo } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { loadStore } from "./store.ts";
import { setTurn } from "./turn.ts";
import { startsWithoutTurn } from "../../analysis/keys/starts.ts";
import { idsAt } from "./turn-ids.ts";

const MAX_GUESSED_HOSTS = 3;

/** Puts `guardTools` around each set that holds the tool, where a framework is given it. False if there is no such place. */
export function guardToolSet(rewrite: Rewrite, handler: Handler): boolean {
  const traced = flowOfTool(handler.fn).hosts;
  const hosts = traced.length > 0 ? traced : openHostsNear(handler);
  for (const host of hosts) guardAt(rewrite.at(host.tools), host);
  return hosts.length > 0;
}

/** Where a tool's way is out of sight: the sets of its framework that may hold anything. To guard one more does no harm. */
function openHostsNear({ framework, fn }: Handler): ToolHost[] {
  const hosts = framesWith(fn.frame, { words: ["tools"] }, 200)
    .filter(({ file }) => file === fn.frame.file || !isOneOff(file.path))
    .flatMap((frame) =>
      indexOf(frame.file).calls.flatMap((node) => (argumentsOf(node).length > 0 && hostAt({ node, frame })) || []),
    )
    .filter(({ sdk, tools }) => sdk.name === framework && !isGuarded(tools) && isOpenSet(tools));
  return hosts.length <= MAX_GUESSED_HOSTS ? hosts : [];
}

function isGuarded(tools: ToolHost["tools"]): boolean {
  const node = unwrap(tools.node);
  return isCall(node) && isRuntimeCall(refTo(node, tools), "guardTools");
}

function guardAt(rewrite: Rewrite, { call, tools, sdk }: ToolHost): void {
  const { node } = tools;
  if (!rewrite.isFirst("adapter", node)) return;
  need(
    !resolve(tools).some((origin) => origin.kind === "expression" && isFunction(origin.ref.node)),
    "toolsByFunction",
  );
  const { turns } = flowFrom([tools]);
  const lacksTurn = turns.length === 0 || turns.some((turn) => startsWithoutTurn(turn).length > 0);
  // A set that is kept for later turns must not keep the ids of the first.
  const isForOneTurn = turns.some((turn) => turn.node === call.node) || isUsedAtOnce(call, turns);
  const ids = lacksTurn && isForOneTurn ? idsAt(call) : [];
  const isShorthand = node.parent?.type === "Property" && node.parent.shorthand;
  const name = rewrite.imported("guardTools", node);
  rewrite.wrap(
    node,
    `${isShorthand ? `${rewrite.source(node)}: ` : ""}${name}(`,
    ids.length > 0 ? `, { ${ids.join(", ")} })` : ")",
  );
  if (ids.length < 2) {
    // With no ids, each attempt of a retried turn would be a turn of its own, and act again.
    const isRetried = (turn: ToolHost["call"]): boolean =>
      startsWithoutTurn(turn).some(({ way }) => way.some(retryOfFailed));
    const areSet = turns.map((turn) => setTurn(rewrite, turn, sdk.needsTurn === true));
    need(
      turns.every((turn, at) => areSet[at] === true || !isRetried(turn)),
      "retriedTurn",
    );
    need(!sdk.needsTurn || (turns.length > 0 && areSet.every(Boolean)), "noTurn");
  }
  loadStore(rewrite, tools.frame);
}

/** `const agent = new Agent(…)`, in the function that runs it. */
function isUsedAtOnce({ node, frame }: ToolHost["call"], turns: readonly ToolHost["call"][]): boolean {
  const { parent } = withWrappers(node);
  const fn = parent?.type === "VariableDeclarator" ? functionAround(node) : undefined;
  return (
    !!fn &&
    turns.every((turn) => turn.frame.file === frame.file && contains(fn, turn.node) && !closest(turn.node, isLoop, fn))
  );
}
