import { PAGE_FILE } from "../../analysis/heuristics/routes.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { catchesFor, isAwaited } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  closest,
  findAll,
  functionAround,
  isCall,
  isLoop,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { statementsAfter } from "../edit/statements.ts";

/**
 * The `toast.error` of a page's event handler that goes on to `toast.success`. Nothing would catch a throw there, and its
 * user would be told nothing.
 */
export function noticeOfPage(call: Ref): string | undefined {
  const { node, frame } = call;
  const fn = functionAround(node);
  if (!fn || !PAGE_FILE.test(frame.file.path) || !isAwaited(node) || returnedBy(frame.file, fn).length > 0)
    return undefined;
  // A caller that waits would take an early return for a success.
  if (
    catchesFor(node, fn).length > 0 ||
    closest(node, isLoop, fn) ||
    callSitesOf(refTo(fn, call)).some((site) => isAwaited(site.node))
  )
    return undefined;
  const later = statementsAfter(node).flatMap((statement) => findAll(statement, isCall));
  const endsWait = (value: Node): boolean => value.type === "Literal" && !value.value;
  if (later.some((one) => /^set[A-Z]/.test(calleeName(one) ?? "") && argumentsOf(one).some(endsWait))) return undefined;
  const success = later
    .map((one) => accessPath(calleeOf(one))?.names.join("."))
    .find((name) => name === "toast.success");
  return success && "toast.error";
}
