import { TASK_QUEUES } from "../../catalog/task-queues.ts";
import { callsIn, ownerOf } from "../handlers/callbacks.ts";
import {
  BEGINS_TRANSACTION,
  RUNS_ALONE,
  RUNS_IN_TRANSACTION,
  RUNS_ONCE,
  RUNS_UNDER_LOCK,
  TAKES_LOCK,
} from "../heuristics/protections.ts";
import { functionsCalledBy, isEveryday } from "../operations/callees.ts";
import { textOf } from "../operations/filters.ts";
import { isRead, isWrite, type KnownOperation, type Operation } from "../operations/operation.ts";
import { isOwnGuard } from "../operations/own-names.ts";
import { operationsAt } from "../operations/reach.ts";
import { setsIfAbsent } from "../operations/written.ts";
import { callGiven } from "../syntax/given.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  contains,
  declaredName,
  dottedCalleeName,
  endOf,
  findAll,
  functionAround,
  isCall,
  isFunction,
  isSameAccess,
  receiverOf,
  spellingsIn,
  startOf,
  stringOf,
  withWrappers,
} from "../syntax/nodes.ts";
import type { Body, CallNode, Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import { enter, refTo, remembered, routeTo, type Ref } from "../values/frame.ts";
import { calleesOf, resolve, soleExpression } from "../values/resolve.ts";
import { claimBefore, lookupBefore } from "./claims.ts";
import { callsIn as callsOnPath } from "../values/origin.ts";
import { isIdle, isOnOwnObject, runtimeFunctionOf, type Evidence, type Protection } from "./evidence.ts";
import { nearby } from "./nearby.ts";

// The guards, locks and transactions that some code runs in.

const LOCKS_ROWS = /\bfor (no key )?(update|share)\b|forUpdate|advisory|\block table\b/i;

export const locksRows = (read: KnownOperation): boolean => LOCKS_ROWS.test(textOf(read));

/** Whether a lock or a transaction is held from `from` to `to`, of those that `isolates` takes to keep the runs apart. */
export const isUnderLock = (from: Ref, to: Node, isolates: (held: Protection) => boolean = () => true): boolean =>
  protectionsAround(from).some((held) => {
    const { kind, at } = held;
    const hasEnded = at.frame === from.frame && contains(at.node, from.node) && !contains(at.node, to);
    return !hasEnded && (kind === "lock" || kind === "transaction") && isolates(held);
  });

export function protectionAround(ref: Ref, kind: Protection["kind"]): Protection | undefined {
  const all = kind === "guard" || kind === "recheck" ? routeTo(ref).flatMap(givenAround) : protectionsAround(ref);
  return all.find((protection) => protection.kind === kind);
}

const protectionsAround = (ref: Ref): Protection[] =>
  routeTo(ref).flatMap((stop) => [...givenAround(stop), ...takenBefore(stop)]);

const givenAround = (place: Ref): Protection[] =>
  ancestorsOf(place.node)
    .filter(isFunction)
    .flatMap((fn) => givenByRunner(refTo(fn, place)));

/** By the function that `place` runs as a part of. */
function takenBefore(place: Ref): Protection[] {
  const fn = ownerOf(place);
  if (!fn) return [];
  if (RUNS_UNDER_LOCK.test(declaredName(fn.node) ?? "")) return [{ kind: "lock", by: "name", at: fn }];
  return takingsNear(fn, place.node).filter(({ at }) => endOf(at.node) <= startOf(place.node));
}

/** What the call that runs a function gives it: as its argument, or as the `run` of `withLock({ key, run })`. */
const givenByRunner = remembered((callback: Ref): Protection[] => {
  const isOption = callback.node.parent?.type === "Property";
  const { parent } = callback.node;
  const node = parent?.type === "Property" ? callTaking(parent.parent) : callGiven(callback.frame.file, callback.node);
  if (!node || (isEveryday(node) && calleeName(node) !== "then")) return [];
  const at = refTo(node, callback);
  const all = (by: Evidence["by"], kinds: Partial<Record<Protection["kind"], boolean>>): Protection[] =>
    Object.entries(kinds).flatMap(([kind, holds]) => (holds ? { kind: kind as Protection["kind"], by, at } : []));

  const own = runtimeFunctionOf(at);
  if (own === "guardJob" || own === "guardToolCall") return [];
  if (own === "guardStep") return all("catalog", { guard: !isOption });
  if (own === "guardEffect" || own === "guardDecision") {
    const [options] = argumentsOf(node);
    const lock = !!options && resolve(refTo(options, at), ["lock"]).some(({ kind }) => kind !== "absent");
    return isOption ? [] : all("catalog", own === "guardEffect" ? { guard: true } : { recheck: true, lock });
  }
  const configured = all("config", { guard: isOwnGuard(at, "repeats"), lock: isOwnGuard(at, "races") });
  if (configured.length > 0 || isIdle(at)) return configured;

  if (isOnOwnObject(at)) return [];
  if (waitsItsTurn(at) || takesOneAtATime(at)) return all("flow", { lock: true });

  const name = dottedCalleeName(node);
  const transaction = RUNS_IN_TRANSACTION.test(name) || isOnTransactionBuilder(node);
  const guard = RUNS_ONCE.test(calleeName(node) ?? "");
  return [
    ...(isOption ? [] : givenInHelper(at, callback.node)).map(({ kind }) => ({ kind, by: "flow", at }) as const),
    ...all("name", { guard, transaction, lock: !transaction && RUNS_ALONE.test(name) }),
  ];
});

/** `db.transaction().execute(work)`, with any settings between the two. */
function isOnTransactionBuilder(call: CallNode): boolean {
  const link = receiverOf(call);
  const begins = isCall(link) && argumentsOf(link).length === 0 && BEGINS_TRANSACTION.test(calleeName(link) ?? "");
  return begins || (isCall(link) && isOnTransactionBuilder(link));
}

/** What a helper of the user's own has taken by the time that it runs its callback, or hands it on. */
function givenInHelper(call: Ref<CallNode>, callback: Node): Protection[] {
  const index = argumentsOf(call.node).indexOf(withWrappers(callback));
  const [helper] = functionsCalledBy(call);
  const [frame, parameter] = [helper && enter(helper, call), helper?.node.params[index]];
  const binding = frame && parameter?.type === "Identifier" ? bindingOf(frame.file, parameter) : undefined;
  if (!frame || !binding) return [];
  return referencesTo(frame.file, binding).flatMap((node): Protection[] => {
    const use = { node, frame };
    const once = callOn(node) && (claimBefore(use, frame) ?? lookupBefore(use, frame.call?.site));
    return [
      ...givenAround(use),
      ...takenBefore(use),
      ...givenByRunner(use),
      ...(once ? [{ ...once, kind: "guard" } as const] : []),
    ];
  });
}

/** `tail.then(work)`, where `tail` is shared state in which the same function leaves a promise for the next call. */
function waitsItsTurn(call: Ref<CallNode>): boolean {
  const [fn, receiver] = [functionAround(call.node), receiverOf(call.node)];
  if (!fn || !receiver || calleeName(call.node) !== "then") return false;
  const stateIn = (node: Node, method: string): Node =>
    (isCall(node) && calleeName(node) === method && receiverOf(node)) || node;
  const isShared = (node: Node): boolean => {
    const root = accessPath(node)?.root;
    const binding = root?.type === "Identifier" ? bindingOf(call.frame.file, root) : undefined;
    return root?.type === "ThisExpression" || (!!binding && !contains(fn, binding.id));
  };
  const written = findAll(fn, (node) => isCall(node) || node.type === "AssignmentExpression")
    .map((node) => (isCall(node) ? stateIn(node, "set") : node.left))
    .filter(isShared);
  const until = ({ node }: Ref): boolean => written.some((state) => isSameAccess(state, stateIn(node, "get")));
  const origins = resolve(refTo(stateIn(receiver, "catch"), call), [], { until });
  return origins.some((origin) => origin.kind === "expression" && until(origin.ref));
}

/** A queue of tasks, such as `p-queue`'s, that is made with a concurrency of 1. */
const takesOneAtATime = (call: Ref<CallNode>): boolean =>
  calleesOf(call).some((origin) => {
    const isQueue = origin.kind === "package" && TASK_QUEUES.some((queue) => queue.package === origin.name);
    const [making] = isQueue ? callsOnPath(origin.path) : [];
    const [given] = making ? argumentsOf(making.node) : [];
    const limit =
      given &&
      making &&
      (soleExpression(refTo(given, making), ["concurrency"]) ?? soleExpression(refTo(given, making)));
    return !!limit && limit.node.type === "Literal" && limit.node.value === 1;
  });

/** Whether a function is handed by name to a call that runs it alone. */
export const isGivenToLock = (use: Ref): boolean => givenByRunner(use).some(({ kind }) => kind === "lock");

/** The calls after which a function holds a lock or is in a transaction. */
const takingsNear = nearby(
  (body: Ref<Body>) =>
    callsIn(body).flatMap((node): Protection[] => {
      const at = refTo(node, body);
      if (isEveryday(node) || argumentsOf(node).some(isFunction)) return [];
      if (beginsTransaction(node)) return [{ kind: "transaction", by: "catalog", at }];
      const by = evidenceOfLock(at);
      return by ? [{ kind: "lock", by, at }] : [];
    }),
  ({ at }) => at.node,
);

export const beginsTransaction = (call: CallNode): boolean =>
  BEGINS_TRANSACTION.test(calleeName(call) ?? "") ||
  /^\s*(begin|start transaction)\b/i.test(stringOf(argumentsOf(call)[0]) ?? "");

function evidenceOfLock(call: Ref<CallNode>): Evidence["by"] | undefined {
  if (isOwnGuard(call, "races")) return "config";
  if (TAKES_LOCK.test(calleeName(call.node) ?? "") && !isIdle(call)) return "name";
  const isStatement = (node: Node): boolean => /Literal$|^Tagged/.test(node.type);
  const texts = argumentsOf(call.node).filter(isStatement).flatMap(spellingsIn);
  if (texts.some((text) => /^\s*(select|lock)\b/i.test(text)) && LOCKS_ROWS.test(texts.join(" "))) return "catalog";
  const locks = (one: Operation): boolean => (isWrite(one) ? setsIfAbsent(one) : isRead(one) && locksRows(one));
  return operationsAt(call).some(locks) ? "flow" : undefined;
}
