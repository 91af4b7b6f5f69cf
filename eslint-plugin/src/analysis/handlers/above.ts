import { branchAt } from "./branches.ts";
import { registeredElsewhere } from "./by-flow.ts";
import { ownerOf } from "./callbacks.ts";
import { bareHandler } from "./declared.ts";
import { handlersIn } from "./find.ts";
import { standsAlone, type Handler } from "./handler.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { usesOfFunction } from "../links/function-uses.ts";
import { callTaking, isFunction, type FunctionNode, type Node } from "../syntax/nodes.ts";
import { fileFrame, refTo, remembered, type Ref } from "../values/frame.ts";

const MAX_FUNCTIONS = 500;

/** A handler, or one branch of a handler that stands for several tools. */
export interface Runner {
  readonly handler: Handler;
  readonly branch: string | undefined;
}

const handlerAt = ({ node, frame }: Ref): Handler | undefined =>
  [...handlersIn(frame), ...registeredElsewhere(frame)].find((one) => one.fn.node === node && standsAlone(one));

const inOwnFile = ({ node, frame }: Ref): Ref => ({ node, frame: fileFrame(frame.world, frame.file) });

/** Where a function is called, or handed to a call such as `map`. */
const usesOf = remembered((fn: Ref<FunctionNode>): Ref[] =>
  [...callSitesOf(fn), ...usesOfFunction(fn).filter(({ node }) => callTaking(node))].map(inOwnFile),
);

/** The handlers in its package that lead to some code. One may be listed twice. */
export function handlersAbove(code: Ref): Runner[] {
  const runners: Runner[] = [];
  const seen = new Map<Node, Set<string | undefined>>();
  const queue: { at: Ref; below?: string }[] = [{ at: inOwnFile(code) }];
  for (const { at, below } of queue) {
    const fn = isFunction(at.node) && handlerAt(at) ? refTo(at.node, at) : ownerOf(at);
    if (!fn || seen.size > MAX_FUNCTIONS) continue;
    const handler = handlerAt(fn);
    const own = branchAt(handler ?? bareHandler(undefined, { kind: "tool" }, fn, undefined), at)?.name;
    // A dispatcher is the tool itself, or a function that it calls. A branch further down picks no tool.
    const branch = handler ? (handler.spec.kind === "tool" ? (below ?? own) : undefined) : own;
    const branches = seen.get(fn.node) ?? new Set();
    if (branches.has(branch)) continue;
    seen.set(fn.node, branches.add(branch));
    if (handler) runners.push({ handler, branch });
    else queue.push(...usesOf(fn).map((use) => ({ at: use, below: branch })));
  }
  return runners;
}
