import { callSitesOf } from "../links/call-sites.ts";
import { isOnOwnStore } from "../model/consequence.ts";
import { isOnFile, isRead, isWrite, type Operation } from "../operations/operation.ts";
import { sitesIn } from "../operations/reach.ts";
import { canReach, catchesFor } from "../syntax/control.ts";
import { functionAround } from "../syntax/nodes.ts";
import { finalBranchAround } from "../results/earlier.ts";
import { fileFrame, type Ref } from "../values/frame.ts";

const MAX_CALLERS_UP = 2;

const isOnDatabase = (one: Operation): boolean => (isRead(one) || isWrite(one)) && isOnOwnStore(one) && !isOnFile(one);

/** Whether code comes to this file only on the way that does without the program's database, as on a developer's machine. */
export function standsInForDatabase({ node, frame }: Ref, depth = 0): boolean {
  const around = functionAround(node);
  if (!around) return false;
  const fn = { node: around, frame: fileFrame(frame.world, frame.file) };
  const isOtherWay = sitesIn(fn).some(({ call, end, operations }) => {
    if (call.node === node || !operations.some(isOnDatabase) || canReach(node, call.node)) return false;
    // Only its failure leads on from a branch that returns.
    const returnsIfItWorks = catchesFor(call.node, around).length > 0 && !!finalBranchAround(call.node, around);
    return returnsIfItWorks || !canReach(end.node, node);
  });
  if (isOtherWay || depth >= MAX_CALLERS_UP) return isOtherWay;
  const callers = callSitesOf(fn);
  return callers.filter((site) => standsInForDatabase(site, depth + 1)).length * 2 > callers.length;
}
