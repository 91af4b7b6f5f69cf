import type { Race } from "../../analysis/decisions/check-then-act.ts";
import { callsNear } from "../../analysis/model/nearby.ts";
import { conditionsOn, isAwaited, leaves, statementAround } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  contains,
  endOf,
  variablesIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { variableHolding } from "../../analysis/syntax/scope.ts";
import { sameRef } from "../../analysis/values/frame.ts";
import { need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { removeStatement } from "../../fixes/edit/unused.ts";
import { isInReach } from "../../fixes/edit/visible.ts";
import type { Description } from "../../fixes/fix.ts";

/** Redis's `INCR` takes a slot and gives the total in one step, so it can stand where the read stood. */
export function countFirst(rewrite: Rewrite, { body, read, mark, gate }: Race): Description {
  const [get, incr] = [read.site.end.node, mark.site.end.node];
  need(sameRef(read.site.call, read.operation.call) && sameRef(mark.site.call, mark.operation.call), "inHelper");
  need(calleeName(get) === "get" && calleeName(incr) === "incr" && isAwaited(get) && isAwaited(incr), "noCounter");
  const [first, last] = [rewrite.statementRunning(get), statementAround(incr)];
  const holder = variableHolding(rewrite.file, incr);
  const isAlone = holder
    ? holder.kind === "const" && holder.declaration.parent === last
    : withWrappers(incr).parent === last;
  need(
    first.parent === last.parent && isAlone && (last.type !== "VariableDeclaration" || last.declarations.length === 1),
    "noCounter",
  );
  need(
    variablesIn(incr).every((id) => isInReach(rewrite.file, id, first)),
    "noCounter",
  );

  // Any other way out between the two would now keep a slot that it never used.
  const refusal = gate?.condition?.test.parent;
  const exits = conditionsOn(incr, body.node).filter(({ test }) => endOf(test) >= endOf(get));
  need(
    refusal?.type === "IfStatement" && !refusal.alternate && leaves(refusal.consequent, true) && exits.length === 1,
    "noCounter",
  );

  // A key's lifetime is set after the work. Work that throws would now leave a count that never expires.
  need(!callsNear(body, incr).some((call) => /expire/i.test(calleeName(call) ?? "")), "noCounter");

  const name = holder?.id.name ?? rewrite.freshName("taken", get);
  rewrite.addBefore(first, `const ${name} = ${rewrite.source(withWrappers(incr))}`);
  const number = numberAround(get);
  rewrite.replace(number, number.parent?.type === "VariableDeclarator" ? `${name} - 1` : `(${name} - 1)`);
  const { start, end } = removeStatement(rewrite.file, last);
  rewrite.replaceRange(start, end, "");
  addFirst(rewrite, refusal, refusal.consequent, `await ${rewrite.source(incr).replace(/\.incr(?=\()/, ".decr")}`);
  return {
    title: "Count first, and test the new total",
    unsafe: "The slot is now taken before the work, so work that throws uses one up too.",
  };
}

/** The whole of `Number((await get) ?? 0)`, which is the count as a number. */
function numberAround(get: Node): Node {
  const withFallback = (node: Node): Node => {
    const { parent } = node;
    const isZero =
      parent?.type === "LogicalExpression" && parent.right.type === "Literal" && String(parent.right.value) === "0";
    return isZero && parent.left === node ? parent : node;
  };
  const value = withFallback(withWrappers(get));
  const conversion = callTaking(value);
  const isConverted =
    conversion &&
    /^(Number|parseInt)$/.test(calleeName(conversion) ?? "") &&
    contains(argumentsOf(conversion)[0] ?? value, value);
  need(
    isConverted || (get.type === "CallExpression" && get.typeArguments && value.type === "LogicalExpression"),
    "noCounter",
  );
  return isConverted ? withFallback(conversion) : value;
}

function addFirst(rewrite: Rewrite, owner: Node, branch: Node, code: string): void {
  const { newline, indent, semicolon } = rewrite.style;
  if (branch.type === "BlockStatement") {
    need(branch.body[0], "noCounter");
    return rewrite.addBefore(branch.body[0], code);
  }
  const line = `${newline}${rewrite.indentOf(owner)}`;
  rewrite.wrap(branch, `{${line}${indent}${code}${semicolon}${line}${indent}`, `${line}}`);
}
