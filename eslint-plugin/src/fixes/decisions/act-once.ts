import type { Race } from "../../analysis/decisions/check-then-act.ts";
import { subjectOf } from "../../analysis/decisions/relation.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { addressOf } from "../../analysis/operations/parts.ts";
import { isAwaited, isReturned } from "../../analysis/syntax/control.ts";
import { accessPath, contains, findAll, isCall, type Node } from "../../analysis/syntax/nodes.ts";
import { isReassigned } from "../../analysis/syntax/scope.ts";
import { liftTo } from "../../analysis/values/flow.ts";
import { ID_FIELD } from "../../catalog/conventions.ts";
import { ownerName } from "../action-name.ts";
import { accessesIn, passAsCallback, withContinuations } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { propertyCode } from "../edit/style.ts";
import { isDeclaredAt, rootBinding } from "../edit/visible.ts";
import type { Description } from "../fix.ts";

const DAY_MS = "86_400_000";

/** Records the act under the identity of its mark. That also covers a run that dies between the two. */
export function actOnce(rewrite: Rewrite, race: Race): Description {
  const { effect, mark, handler, gate, asks } = race;
  // A state that comes round again, or a wait between two sends, is meant to allow a second act.
  const isCooldown =
    gate !== undefined &&
    asks === "unmarked" &&
    (gate.holds === undefined || (gate.test.node.type === "BinaryExpression" && /^[<>]/.test(gate.test.node.operator)));
  need(effect && asks !== "waiting" && !isCooldown && effect.site.operations.filter(isWrite).length === 1);
  const call = withContinuations(effect.site.end.node);
  need(isAwaited(call) || isReturned(call));

  const entries = [
    `action: ${rewrite.string(`${ownerName(effect.site.call, handler)}: ${effect.operation.label}`)}`,
    `params: { ${identityOf(rewrite, race, call).join(", ")} }`,
    // A scope of its own keeps two runs together, whatever scopes their callers have.
    `scope: ${rewrite.string(subjectOf(mark.operation) || "marked")}`,
    `keepMs: ${DAY_MS}`,
  ];
  passAsCallback(rewrite, call, rewrite.imported("guardEffect", call), entries);
  return {
    title: "Let only one run act, with `guardEffect`",
    unsafe:
      "If the mark is cleared within a day, the act still counts as done. After a failure that may have been applied, " +
      "a retry throws `OutcomeUnknownError`. The record is kept in one process until the runtime has a shared store: `configure({ store })`.",
  };
}

/** The values that pick the marked record. */
function identityOf(rewrite: Rewrite, { body, read, mark, asks }: Race, place: Node): string[] {
  const picking = addressOf(asks === "absent" ? read.operation : mark.operation).flatMap((value) =>
    liftTo(body, value),
  );
  const isQueryPart = (call: Node): boolean => isCall(call) && /^(eq|and|isNull)\(/.test(rewrite.source(call));
  need(picking.every((node) => findAll(node, isCall).every(isQueryPart)));
  const values = picking.flatMap(accessesIn).filter((access) => {
    const binding = rootBinding(rewrite.file, access);
    return binding !== undefined && contains(body.node, binding.id);
  });
  const codes = new Map(values.map((access) => [rewrite.source(access), access]));
  need(codes.size > 0);
  const taken = new Set<string>();
  return [...codes].map(([code, access]) => {
    const [binding, names = []] = [rootBinding(rewrite.file, access), accessPath(access)?.names];
    need(binding && isDeclaredAt(rewrite.file, binding, place) && !isReassigned(rewrite.file, binding));
    // A whole record would bring in what changes between two runs.
    need(names.length > 1 || binding.kind === "parameter" || ID_FIELD.test(code) || /key|email/i.test(code));
    const name = taken.has(names.at(-1) ?? "") ? names.join(".") : (names.at(-1) ?? "");
    taken.add(name);
    return propertyCode(name, code, rewrite.style);
  });
}
