import { branchAt } from "../analysis/handlers/branches.ts";
import { handlersIn } from "../analysis/handlers/find.ts";
import { standsAlone } from "../analysis/handlers/handler.ts";
import { isBookkeeping } from "../analysis/operations/bookkeeping.ts";
import { isWrite, type KnownOperation } from "../analysis/operations/operation.ts";
import { operationsIn, sitesIn, type Site } from "../analysis/operations/reach.ts";
import type { Place } from "../analysis/source.ts";
import { canReach } from "../analysis/syntax/control.ts";
import { ancestorsOf, contains, endOf, isFunction, startOf, walk, type Node } from "../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../analysis/values/frame.ts";
import type { Finding } from "../rules/rule.ts";
import { handlersAbove, type Runner } from "../analysis/handlers/above.ts";
import { ownerOf } from "../analysis/handlers/callbacks.ts";

/** All that one finding stands for. Its message names only the first effect and the first handler. */
export interface Stakes {
  readonly effects: readonly KnownOperation[];
  readonly runners: readonly Runner[];
}

export function stakesOf(finding: Finding, frame: Frame): Stakes {
  const marked = { node: nodeAt(finding.place), frame };
  // A handler whose function lies in another file is marked where it is declared.
  const declared = handlersIn(frame).find(({ declaration }) => declaration.node === marked.node);
  const runners = [...handlersAbove(marked), ...(declared ? [{ handler: declared, branch: undefined }] : [])];
  const faults = finding.standsFor?.();
  if (!faults) {
    const operations = !finding.consequence ? [] : declared ? operationsIn(declared.fn) : operationsAround(marked);
    return { runners, effects: operations.filter(isWrite).filter((write) => !isBookkeeping(write)) };
  }
  // Each entry that leads here sees the same effects again, so they are counted within one.
  const byEntry = new Map<Node, Map<string, number>>();
  const effects = new Map<string, KnownOperation>();
  for (const { entry, operation } of faults) {
    const { handler, body } = entry;
    // Those that run the marked code are found above, with their branches.
    if (handler && standsAlone(handler) && !runners.some((one) => one.handler.fn.node === handler.fn.node))
      runners.push({ handler, branch: operation && branchAt(handler, operation.call)?.name });
    if (!operation) continue;
    const counts = byEntry.get(body.node) ?? new Map<string, number>();
    byEntry.set(body.node, counts.set(operation.label, (counts.get(operation.label) ?? 0) + 1));
    const key = `${counts.get(operation.label)} ${operation.label}`;
    if (!effects.has(key)) effects.set(key, operation);
  }
  return { runners, effects: [...effects.values()] };
}

function nodeAt({ file, start, end }: Place): Node {
  let innermost: Node = file.ast;
  walk(file.ast, (node) => {
    const holds = startOf(node) <= start && end <= endOf(node);
    if (holds) innermost = node;
    return holds || node === file.ast;
  });
  return innermost;
}

/** What the marked code does itself. An answer or a `catch` does nothing, and stands for what runs before it. */
function operationsAround(marked: Ref): ReturnType<typeof operationsIn> {
  const { node, frame } = marked;
  const body = isFunction(node) ? refTo(node, marked) : (ownerOf(marked) ?? { node: frame.file.ast, frame });
  const sites = sitesIn(body).filter(({ operations }) => operations.some(isWrite));
  const clause = [node, ...ancestorsOf(node, body.node)].find((one) => one.type === "CatchClause");
  const tests: ((site: Site) => boolean)[] = [
    ({ call }) => node !== clause && contains(node, call.node),
    ({ call, end }) => contains(end.node, node) && ownerOf(call)?.node === body.node,
    ({ call }) => !!clause && contains(clause.parent.block, call.node),
    ({ call }) => canReach(call.node, node),
  ];
  const nearest = tests.find((test) => sites.some(test));
  return (nearest ? sites.filter(nearest) : []).flatMap(({ operations }) => operations);
}
