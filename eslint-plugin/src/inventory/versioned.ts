import { relationOf } from "../analysis/decisions/relation.ts";
import { staleDecisionsIn } from "../analysis/decisions/stale-decisions.ts";
import { stillHolds } from "../analysis/decisions/still-holds.ts";
import { loopWritesIn } from "../analysis/decisions/tool-loop.ts";
import { readsIn } from "../analysis/decisions/uses.ts";
import type { Handler } from "../analysis/handlers/handler.ts";
import { VERSION_FIELD } from "../analysis/heuristics/fields.ts";
import { isProtectedBy } from "../analysis/model/protection.ts";
import type { KnownOperation } from "../analysis/operations/operation.ts";
import { columnsOf, preconditionsOf } from "../analysis/operations/parts.ts";
import { sitesIn } from "../analysis/operations/reach.ts";
import { endsIn } from "../analysis/ownership.ts";
import { canReach } from "../analysis/syntax/control.ts";
import type { Body } from "../analysis/syntax/nodes.ts";
import { callersOf, fileFrame, remembered, routeTo, sameRef, type Ref } from "../analysis/values/frame.ts";
import type { Verdict } from "./verdict.ts";

const staleActsIn = remembered(({ frame }: Ref) =>
  staleDecisionsIn(frame).flatMap(({ act, laterActs }) => [act, ...laterActs]),
);

const readsOf = remembered(readsIn);

/** Whether the write is refused when what it rests on has changed. */
export function versionedVerdict(handler: Handler, write: KnownOperation): Verdict {
  const isStale = routeTo(write.call).some(({ frame: { world, file } }) =>
    staleActsIn({ node: file.ast, frame: fileFrame(world, file) }).some(({ operation }) =>
      endsIn(write.call, operation.call),
    ),
  );
  if (isStale) return "no";
  if (isProtectedBy(write, "recheck") || preconditionsOf(write).length > 0) return "yes";
  const inLoop = loopWritesIn(fileFrame(handler.fn.frame.world, handler.declaration.frame.file)).find(
    ({ tool, act }) => tool === handler && sameRef(act.operation.call, write.call),
  );
  if (inLoop) return inLoop.isChecked ? "yes" : "no";
  // Something new overwrites nothing.
  if (write.does === "create" || write.does === "send") return "n/a";
  if (columnsOf(write).some((column) => VERSION_FIELD.test(column))) return "yes";
  const helpers = callersOf(write.call.frame).flatMap((frame) => (frame.call ? { node: frame.call.fn, frame } : []));
  return [handler.fn, ...helpers].some((body) => checksItsRead(body, write)) ? "yes" : "no";
}

function checksItsRead(body: Ref<Body>, write: KnownOperation): boolean {
  const isWrite = ({ call }: { call: Ref }): boolean => sameRef(call, write.call);
  const site = sitesIn(body).find(({ operations }) => operations.some(isWrite));
  const operation = site?.operations.find(isWrite) as KnownOperation | undefined;
  if (!site || !operation) return false;
  return readsOf(body).some(
    (read) =>
      read.site !== site &&
      canReach(read.site.end.node, site.call.node) &&
      relationOf(body, read, operation) === "same" &&
      stillHolds(body, read, { site, operation }, "same", site),
  );
}
