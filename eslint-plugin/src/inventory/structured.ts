import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import { operationOf } from "../analysis/operations/operation.ts";
import { vagueAnswer } from "../analysis/results/answer.ts";
import type { Exit } from "../analysis/results/vague-results.ts";
import { calleeName, propertyNamed } from "../analysis/syntax/nodes.ts";
import { ELEMENT } from "../analysis/syntax/scope.ts";
import { derivesFrom } from "../analysis/values/flow.ts";
import type { Ref } from "../analysis/values/frame.ts";
import { callsIn, type Origin } from "../analysis/values/origin.ts";
import { resolve, select } from "../analysis/values/resolve.ts";
import type { Verdict } from "./verdict.ts";

/** Whether an answer after a change is data. That the rule is silent is not enough: it is also so when in doubt. */
export function structuredVerdict({ exit, answer }: Exit): Verdict {
  const isEmpty = exit.node.type === "BlockStatement" || exit.node.type === "ReturnStatement";
  if (answer || isEmpty || vagueAnswer(exit)) return "no";
  const origins = resolve(exit).filter(({ kind }) => kind !== "absent");
  return origins.length > 0 && origins.every(isData) ? "yes" : "unknown";
}

function isData(origin: Origin): boolean {
  if (origin.kind === "package" && origin.name === RUNTIME_PACKAGE) return true;
  if (serialises(origin) || callsIn(origin.path).some((call) => operationOf(call))) return true;
  if (origin.kind !== "expression" || origin.path.length > 0) return false;
  const { ref } = origin;
  if (ref.node.type !== "ObjectExpression") return ref.node.type === "ArrayExpression" || holdsJson(ref);
  const texts = select(ref, ["content", ELEMENT, "text"]);
  return texts.length === 0 || propertyNamed(ref.node, "structuredContent") !== undefined || texts.some(holdsJson);
}

const serialises = ({ path }: Origin): boolean => callsIn(path).some(({ node }) => calleeName(node) === "stringify");

const holdsJson = (text: Ref): boolean => derivesFrom(text, serialises, {}, ({ kind }) => kind === "expression");
