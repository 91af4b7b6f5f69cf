import { argumentsOf, calleeName, unwrap } from "../syntax/nodes.ts";
import { callsIn, namesIn, type Origin, type Trail } from "../values/origin.ts";

/** What is left of a time after these still changes at least each second. A date or an hour can be a wanted window. */
const KEEPS_PRECISION =
  /^(now|getTime|valueOf|toISOString|toJSON|toString|toFixed|replace|replaceAll|hrtime|bigint|join|default|unix|DateTime|toMillis|toISO|to(UTC|Time|Locale(Time)?)String)$/;

export const keepsPrecision = ({ path }: Origin): boolean => namesIn(path).every((name) => KEEPS_PRECISION.test(name));

/** Whether a time is cut down to a minute or more on its way. */
export function isCoarse(origin: Origin, stops: readonly Trail[]): boolean {
  if (!keepsPrecision(origin)) return true;
  // The options of `toLocaleString` may leave only a month.
  if (callsIn(origin.path).some(({ node }) => calleeName(node)?.startsWith("toLocale") && argumentsOf(node).length > 1))
    return true;
  return stops.some(({ ref }) => {
    const node = unwrap(ref.node);
    if (node.type !== "BinaryExpression" || node.operator === "+" || node.operator === "*") return false;
    return !(node.operator === "/" && node.right.type === "Literal" && Number(node.right.value) <= 1000);
  });
}
