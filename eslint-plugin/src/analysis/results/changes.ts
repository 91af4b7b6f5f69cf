import type { Handler } from "../handlers/handler.ts";
import { SETS_UP, TIDIES_UP, TRACKS_USE } from "../heuristics/answers.ts";
import { statedPurpose } from "../model/purpose.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isWrite, type KnownOperation, type Operation } from "../operations/operation.ts";
import { catchAround } from "../syntax/control.ts";
import { calleeName, isCall } from "../syntax/nodes.ts";
import { routeTo } from "../values/frame.ts";

/** Whether an operation is a change that the tool exists to make. */
export function isToolsChange(handler: Handler, operation: Operation): operation is KnownOperation {
  return (
    isWrite(operation) &&
    statedPurpose(handler, operation.call) !== "reads" &&
    !isBookkeeping(operation) &&
    !isSetUp(handler, operation) &&
    !isAside(handler, operation)
  );
}

/** A write behind `getConfig()` or `ensureFolder()` is made once, on the way to the real work. */
const isSetUp = ({ fn }: Handler, { call }: Operation): boolean =>
  routeTo(call)
    .slice(fn.frame.depth, -1)
    .some(({ node }) => isCall(node) && SETS_UP.test(calleeName(node) ?? ""));

/** A write that undoes the work after a failure, tidies up after it or that reports on it, is not the work. */
function isAside({ fn }: Handler, { call, does, known }: KnownOperation): boolean {
  const mayUndo = does === "delete" || known.spec.movesFrom !== undefined;
  return routeTo(call)
    .slice(fn.frame.depth + 1)
    .some(
      ({ node, frame: { call: helper } }) =>
        helper &&
        ((mayUndo && (catchAround(node, helper.fn) ?? TIDIES_UP.test(calleeName(helper.site.node) ?? ""))) ||
          TRACKS_USE.test(calleeName(helper.site.node) ?? "")),
    );
}
