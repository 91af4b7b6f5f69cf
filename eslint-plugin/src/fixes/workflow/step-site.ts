import { branchAt } from "../../analysis/handlers/branches.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { schemaFields } from "../../analysis/handlers/schema.ts";
import { harmOfAction } from "../../analysis/heuristics/harm.ts";
import { READ_VERB, WRITE_VERB } from "../../analysis/heuristics/verbs.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { isInferred } from "../../analysis/model/inferred.ts";
import { forwardUsesOf, type Use } from "../../analysis/model/forward-uses.ts";
import { harmOfCall, isOnOwnStore } from "../../analysis/model/consequence.ts";
import { protectionAround } from "../../analysis/model/locks.ts";
import { savingOfLongerList } from "../../analysis/keys/steps.ts";
import { sendingOf } from "../../analysis/operations/batches.ts";
import { isOnFile, isRead, isSynchronous, isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { conditionsOn, isAwaited, isDiscarded, isReturned, isWaitedFor } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  callOn,
  contains,
  continuesPromise,
  declaredName,
  findAll,
  functionAround,
  isCall,
  isFunction,
  memberName,
  spellingsIn,
  spells,
  startOf,
  stringOf,
  type CallNode,
  type FunctionNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { fileFrame, isBehindPassing, refTo, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { namesIn, type Origin } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { holds } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { usesOnlyData } from "../keys/guard-effect.ts";
import { passFailureOn, refusesByBody } from "./helper-failures.ts";

// Which expression a step goes around.

/**
 * The call that acts. Where that also makes other requests for other callers, or cannot be awaited, it is the nearest
 * call of a helper that does nothing else. A write in a transaction stands or falls with it, so there it is that.
 */
export function stepSiteOf(
  rewrite: Rewrite,
  operation: KnownOperation,
  top: Frame,
  oldKeys: readonly Ref[],
): Ref<CallNode> {
  need(!isBehindPassing(operation.call.frame), "passedByName");
  const saving = isOnFile(operation) ? savingOfLongerList(operation) : undefined;
  if (saving) return checked(saving);
  if (operation.known.spec.sentBy) {
    // A step that is answered from its record would leave its command out of a batch that was never sent.
    const sending = sendingOf(operation);
    need(sending && isWaitedFor(sending.node), "notAwaited");
    return checked(sending);
  }
  const transaction = isOnOwnStore(operation) ? outermostTransaction(operation.call) : undefined;
  if (transaction) {
    const { node } = transaction;
    need(isCall(node) && argumentsOf(node).some(isFunction), "inTransaction");
    need(operationsInside(refTo(node, transaction)).every(isOnOwnStore), "inTransaction");
    return checked(refTo(node, transaction));
  }
  const stops = routeTo(operation.end)
    .filter((stop): stop is Ref<CallNode> => isCall(stop.node) && stop.frame.depth >= top.depth)
    .reverse();
  const site = stops.find(
    (stop) =>
      (isInferred(operation) || standsForItself(stop, operation)) &&
      canAwait(stop, operation) &&
      !oldKeys.some((key) => isMadeBefore(key, stop) && stop.frame.depth > top.depth) &&
      !(stop.frame.depth > top.depth && refusesByBody(stop, operation)),
  );
  need(site, isSynchronous(operation) ? "notAsync" : "deepHelper");
  const below = stops.slice(0, stops.indexOf(site));
  if (below.length > 0) {
    need(isSynchronous(operation) || operationsAt(site).filter(isWrite).length === 1, "otherWork");
    need(
      operationsAt(site)
        .filter(isWrite)
        .every((write) => write.call.node === operation.call.node || isOnOwnStore(write)),
      "otherWork",
    );
    for (const stop of below) {
      need(isWaitedFor(withChain(stop.node)) || isSynchronous(operation), "notAwaited");
      passFailureOn(rewrite, stop, operation);
    }
  }
  const node = withChain(site.node);
  const isFetch = below.every((stop) => isReturned(stop.node)) && operation.known.sdk.globals?.includes("fetch");
  const isStorable = isFetch
    ? forwardUsesOf(site).every(({ members }) => members[0] !== "body")
    : usesOnlyData(rewrite.at(site), node) && !(operation.known.sdk.hasLazyResults && !isDiscarded(node));
  const { liveMembers } = operation.known.sdk;
  const isLive = ({ kind, members: [first = "", then] }: Use): boolean =>
    /^(argument|stored|lost)$/.test(kind) && then === undefined && !!liveMembers?.test(first);
  need(isStorable && !(liveMembers && forwardUsesOf(refTo(node, site)).some(isLive)), "liveResult");
  return checked(refTo(node, site));
}

/** A key in `const headers = { … }` is out of reach of a step around the request below it. */
const isMadeBefore = (key: Ref, call: Ref): boolean => key.frame === call.frame && !contains(call.node, key.node);

function outermostTransaction(place: Ref): Ref | undefined {
  const at = protectionAround(place, "transaction")?.at;
  return at && ((at.node !== place.node && outermostTransaction(at)) || at);
}

const operationsInside = (call: Ref<CallNode>): KnownOperation[] =>
  findAll(call.node, isCall).flatMap((node) => operationsAt(refTo(node, call)).filter(isWrite));

/** Whether the call is this effect whoever calls its function. */
function standsForItself({ node, frame }: Ref<CallNode>, operation: KnownOperation): boolean {
  if (!frame.call) return true;
  const own = fileFrame(frame.world, frame.file);
  const start = node === operation.end.node ? operation.call.node : node;
  if (operation.known.request) {
    const alone = operationsAt({ node: start, frame: own })
      .filter(isWrite)
      .find(({ label }) => label === operation.label);
    return alone !== undefined && !carriesAnyRequest({ node: frame.call.fn, frame: own }, alone);
  }
  return !isGivenItsWork(operation) || !passesWorkOn({ node: start, frame: own }, start === operation.call.node);
}

/** SOAP, GraphQL and RPC post their reads to the address of their writes, so there only a caller stands for the effect. */
const carriesAnyRequest = (helper: Ref<FunctionNode>, request: KnownOperation): boolean =>
  harmOfCall(request) === undefined &&
  harmOfAction(declaredName(helper.node) ?? "") === undefined &&
  callSitesOf(helper).length > 1;

/** A query or a command, which a function of the program's may take from its caller. */
const isGivenItsWork = ({ known }: KnownOperation): boolean => !!known.statement || /Command$/.test(known.api.dotted);

/** The client takes the query first. A helper above it may take it anywhere, but has to write it out to stand for it. */
function passesWorkOn(call: Ref<CallNode>, isClient: boolean): boolean {
  const origins = argumentsOf(call.node)
    .slice(0, isClient ? 1 : undefined)
    .flatMap((node) => resolve(refTo(node, call)));
  const isWrittenOut = (origin: Origin): boolean =>
    origin.kind === "expression"
      ? /^(Literal|Template|Tagged|Binary)/.test(origin.ref.node.type)
      : origin.kind === "package" && namesIn(origin.path).some((name) => name.endsWith("Command"));
  return origins.some(({ kind }) => kind === "parameter") && !origins.some(isWrittenOut);
}

/** Nothing else can come between two synchronous calls, and an `await` must not change that. */
function canAwait(stop: Ref<CallNode>, operation: KnownOperation): boolean {
  if (!isSynchronous(operation) || isAwaited(stop.node)) return true;
  const fn = functionAround(stop.node);
  const readsFirst = findAll(fn ?? stop.node, isCall).some(
    (node) => startOf(node) < startOf(stop.node) && operationsAt(refTo(node, stop)).some(isRead),
  );
  return fn?.async === true && !readsFirst;
}

/** `ky.post(…).json()` is one request. */
function withChain(call: CallNode): CallNode {
  const member = call.parent.type === "MemberExpression" && call.parent.object === call ? call.parent : undefined;
  const next = member && callOn(member);
  return next && !continuesPromise(memberName(member)) ? withChain(next) : call;
}

function checked(site: Ref<CallNode>): Ref<CallNode> {
  const { node } = site;
  const fn = functionAround(node);
  need(fn && !holds(node, /^YieldExpression$/), "notAsync");
  // The step gives a plain promise, where a query would be lazy and have methods of its own.
  const type = fn.returnType?.typeAnnotation;
  need(fn.async || !type || (type.type === "TSTypeReference" && spells(type.typeName, /^Promise$/)), "notAsync");
  return site;
}

/** Whether the tool has a choice of actions, some of which only read, and all go through this call. */
export function servesReads({ call }: KnownOperation, handler: Handler): boolean {
  const fields = handler.inputSchema && !branchAt(handler, call) ? schemaFields(handler.inputSchema) : [];
  return fields.some(({ name, property }) => {
    const verbs = findAll(property.node, (node): node is Node => node.parent?.type === "ArrayExpression").map(
      (choice) => wordsIn(stringOf(choice) ?? "")[0] ?? "",
    );
    const isTested = routeTo(call).some(({ node, frame }) =>
      conditionsOn(node, frame.call?.fn ?? handler.fn.node).some(({ test }) => spellingsIn(test).includes(name)),
    );
    return !isTested && verbs.some((verb) => READ_VERB.test(verb)) && verbs.some((verb) => WRITE_VERB.test(verb));
  });
}
