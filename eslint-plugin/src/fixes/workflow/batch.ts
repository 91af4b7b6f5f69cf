import { parameterSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import { isRuntimeCall } from "../../analysis/keys/runtime-calls.ts";
import { leaves, statementsOf } from "../../analysis/syntax/control.ts";
import {
  ancestorsOf,
  callTaking,
  findAll,
  functionAround,
  isCall,
  isFunction,
  receiverOf,
  startOf,
  type FunctionNode,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { fragileAccesses, holds } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isLastInFunction, jumpsOutOf, returnsIn, wrapStatements } from "../edit/statements.ts";
import { memberCode } from "../keys/context.ts";
import { loadStore } from "./store.ts";

/** A job that comes back may be in another batch, so each is guarded by itself, in the loop that takes it. */
export function guardInBatch(rewrite: Rewrite, handler: Handler, work: Ref): void {
  const { batch } = handler.spec;
  const turn = turnAround(work, handler);
  need(batch && turn, "noAdapter");
  if (turn.body.type !== "BlockStatement") return guardExpression(rewrite, turn, batch.id, work);
  // A `catch` that asks for the job again must see its failure come out of the guard.
  const tried = ancestorsOf(work.node, turn.body).findLast(
    (outer) => outer.parent?.type === "TryStatement" && outer.parent.block === outer && outer.parent.handler,
  );
  const block = tried ?? turn.body;
  if (!rewrite.isFirst("job", block)) return;
  const isGuard = (node: Node): node is Node => isCall(node) && isRuntimeCall(refTo(node, work), "guardJob");
  need(rewrite.isFirst("batch", turn.body) && findAll(turn.body, isGuard).length === 0, "noAdapter");

  const statements = statementsOf(block) ?? [];
  const isWhole = block === turn.body && isFunction(block.parent);
  const jumps = statements.flatMap(jumpsOutOf);
  const onlySkips = block === turn.body && jumps.every((jump) => jump.type === "ContinueStatement" && !jump.label);
  need(jumps.length === 0 || onlySkips, "loopForm");
  const endsTurn = isFunction(turn.body.parent) && isLastInFunction(block);
  const returns = statements.some((one) => holds(one, /^ReturnStatement$/));
  need(endsTurn || !returns, "loopForm");
  const canWait = isFunction(block.parent) && isWhole ? givesPromise(block.parent) : functionAround(block)?.async;
  need(canWait && fragileAccesses(rewrite, statements).length === 0, "notAsync");
  const id = memberCode(rewrite, turn.item, batch.id, work.node);
  need(id, "noScope");
  for (const jump of jumps) rewrite.replace(jump, `return${rewrite.style.semicolon}`);
  const head = `${isWhole ? "return" : returns ? "return await" : "await"} ${rewrite.imported("guardJob", block)}(${id}, async () => `;
  wrapStatements(rewrite, statements, head);
  loadStore(rewrite, work.frame);
}

/** A job that is not `async` and does not return its work may end by a callback, which a guard would not wait for. */
export const givesPromise = ({ async, body }: FunctionNode): boolean =>
  async || body.type !== "BlockStatement" || (leaves(body) && returnsIn(body).every(({ argument }) => !!argument));

/** For `([job]) => run(job.data)` and `jobs.map((job) => run(job.data))`. */
function guardExpression(rewrite: Rewrite, { body, item }: Turn, idMember: string, work: Ref): void {
  if (!rewrite.isFirst("job", body)) return;
  need(body.parent?.type === "ArrowFunctionExpression" && !holds(body, /^AwaitExpression$/), "loopForm");
  need(rewrite.file.text.slice(0, startOf(body)).trimEnd().endsWith("=>"), "noAdapter");
  const id = memberCode(rewrite, item, idMember, work.node);
  need(id, "noScope");
  rewrite.wrapOnNextLine(body, `${rewrite.imported("guardJob", body)}(${id}, () => `, ")");
  loadStore(rewrite, work.frame);
}

interface Turn {
  readonly body: Node;
  readonly item: Node;
}

/** The code that runs for one job, and the pattern that takes that job. */
function turnAround(work: Ref, handler: Handler): Turn | undefined {
  const { fn, spec } = handler;
  const isBatch = (list: Node | undefined): boolean =>
    list !== undefined &&
    resolve(refTo(list, work)).every((origin) => parameterSlotOf(handler, origin) === spec.batch?.at);
  for (const outer of ancestorsOf(work.node, fn.node)) {
    if (outer.type === "ForOfStatement" && outer.left.type === "VariableDeclaration" && isBatch(outer.right))
      return { body: outer.body, item: outer.left.declarations[0].id };
    const call = isFunction(outer) ? callTaking(outer) : undefined;
    if (isFunction(outer) && outer.params[0] && call && isBatch(receiverOf(call)))
      return { body: outer.body, item: outer.params[0] };
  }
  // `([job]) => …` takes batches of one.
  const [list] = spec.batch?.at === "0" ? fn.node.params : [];
  const [item, other] = list?.type === "ArrayPattern" ? list.elements : [];
  return item && !other ? { body: fn.node.body, item } : undefined;
}
