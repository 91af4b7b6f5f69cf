import { branchAt } from "../../analysis/handlers/branches.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { isWrite, operationOf } from "../../analysis/operations/operation.ts";
import { waysOut } from "../../analysis/results/ways-out.ts";
import { catchAround } from "../../analysis/syntax/control.ts";
import { contains, startOf } from "../../analysis/syntax/nodes.ts";
import { ELEMENT } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { isCallStep, namesIn, type Origin } from "../../analysis/values/origin.ts";
import { resolve, select, soleExpression } from "../../analysis/values/resolve.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";

/** How an answer holds its data: as a value, as JSON text, or in an MCP result. */
export type Form = "object" | "json" | "mcp";

/** Which tool a place belongs to, where one handler serves many. One with a schema of its own serves one. */
export const toolAt = (handler: Handler, ref: Ref): string | undefined =>
  handler.inputSchema ? undefined : branchAt(handler, ref)?.name;

/**
 * The forms of the answers of the tool that `place` lies in, but for those that are `replaced`.
 * Undefined stands for prose, for nothing, and for what cannot be traced.
 */
export function formsBeside(handler: Handler, place: Ref, replaced: readonly Ref[]): Set<Form | undefined> {
  const { fn } = handler;
  const [tool, site] = [toolAt(handler, place), routeTo(place)[fn.frame.depth] ?? place];
  const isOfTool = (exit: Ref): boolean => {
    const own = toolAt(handler, exit);
    const isShared = catchAround(exit.node, fn.node) !== undefined || startOf(exit.node) < startOf(site.node);
    return own === tool || (own === undefined && isShared && exit.node.type !== "BlockStatement");
  };
  const until = ({ node, frame }: Ref): boolean =>
    replaced.some(
      (one) =>
        one.frame.file === frame.file &&
        (one.node.type === "BlockStatement" ? one.node === node : contains(one.node, node)),
    );
  const forms = waysOut(fn)
    .map((node) => refTo(node, fn))
    .filter((exit) => !until(exit) && isOfTool(exit))
    .flatMap((exit) =>
      /Statement$/.test(exit.node.type)
        ? [undefined]
        : resolve(exit, [], { until }).flatMap((origin) =>
            (origin.kind === "expression" && until(origin.ref)) || isFlagged(origin) ? [] : [formOf(origin)],
          ),
    );
  return new Set(forms);
}

/** An MCP error is what a throw would give, so it fits beside any answer. */
function isFlagged(origin: Origin): boolean {
  const flag = origin.kind === "expression" ? soleExpression(origin.ref, [...origin.path, "isError"])?.node : undefined;
  return flag?.type === "Literal" && flag.value === true;
}

export function formOf(origin: Origin): Form | undefined {
  const [name, last] = [namesIn(origin.path).at(-1) ?? "", origin.path.at(-1)];
  if (isCallStep(last)) {
    if (origin.kind === "global" && origin.name === "JSON") return name === "stringify" ? "json" : "object";
    if (origin.kind === "package" && origin.name === RUNTIME_PACKAGE)
      return name === "toMcp" ? "mcp" : name.startsWith("guard") ? undefined : "object";
    const operation = operationOf(last);
    const givesRecord = operation && isWrite(operation) && !operation.known.sdk.answersInWords;
    return name === "json" || givesRecord ? "object" : undefined;
  }
  if (origin.kind !== "expression" || last !== undefined) return undefined;
  const { ref } = origin;
  if (!/^(Object|Array)Expression$/.test(ref.node.type)) return undefined;
  const texts = select(ref, ["content", ELEMENT, "text"]);
  if (texts.length === 0) return "object";
  const hasData =
    select(ref, ["structuredContent"]).length > 0 ||
    texts.some((text) => resolve(text).every((one) => formOf(one) === "json"));
  return hasData ? "mcp" : undefined;
}

/** The one form that all these have, if they have one. */
export const soleForm = (forms: ReadonlySet<Form | undefined>): Form | undefined =>
  forms.size === 1 ? [...forms][0] : undefined;
