import { REFUSES_IN_BODY, RUNS_AFTER_ANSWER, STATUS_MEMBERS, THROWS_INSTEAD } from "../../catalog/outcome-words.ts";
import { FAILURE_MEMBER } from "../heuristics/outcomes.ts";
import type { Handler } from "../handlers/handler.ts";
import { isOneOff } from "../handoffs/file-accesses.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { harmOfCall } from "../model/consequence.ts";
import { mayActAsTool } from "../model/tool-calls.ts";
import { isEveryday } from "../operations/callees.ts";
import { indexOf } from "../syntax/file-index.ts";
import { failurePathOf, type Hop } from "../model/failure-path.ts";
import { TEXT, forwardUsesOf, type Use } from "../model/forward-uses.ts";
import { onlyLogs } from "../model/logging.ts";
import { linksOf, valuesIn } from "../operations/api.ts";
import { isKnown, isWrite, operationOf, type KnownOperation, type Operation } from "../operations/operation.ts";
import { preconditionsOf } from "../operations/parts.ts";
import { operationsAt, operationsIn } from "../operations/reach.ts";
import { oncePerPlace, showsInOtherFile } from "../ownership.ts";
import { catchAround, isAwaited, isDiscarded, isLetGo, isReturned, statementsOf } from "../syntax/control.ts";
import {
  callTaking,
  calleeName,
  closest,
  functionAround,
  isCall,
  memberOn,
  unwrap,
  type Node,
} from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { writtenIn } from "../syntax/wrappers.ts";
import { distanceTo } from "../values/distance.ts";
import { fileFrame, refTo, remembered, sourceOf, type Frame, type Ref } from "../values/frame.ts";
import { resolve } from "../values/resolve.ts";
import { isAfterthought } from "./afterthoughts.ts";
import { isClaimedAsDone, isNamesake } from "./claims-of-success.ts";
import { answeringHandlersIn, holdsAllWork, isEffect, lastStopIn, stopsTo } from "./effects.ts";
import { namedLike, reachesPersonOrMoney } from "./outward.ts";
import { isSideWrite } from "./side-writes.ts";

/** How a call that resolves shows that it failed. */
export interface FailureSign {
  readonly kind: "status" | "field" | "body";
  /** The members that tell, the surest first. */
  readonly members: readonly string[];
}

export interface UnreadFailure {
  /** Undefined where no handler of its file makes the call. */
  readonly handler: Handler | undefined;
  readonly operation: KnownOperation;
  readonly sign: FailureSign;
  /** Where to report it, in the checked file. */
  readonly at: Ref;
  /** The test of the failure, where there is one and all that it does is to log. */
  readonly logged?: Ref | undefined;
  readonly isDoubtful?: boolean;
}

export function failureSignOf({ known: { sdk, spec, api, request } }: KnownOperation): FailureSign | undefined {
  if (linksOf(api).some(({ name }) => THROWS_INSTEAD.test(name))) return undefined;
  const { failsIn, resolvesIf, recipients } = spec;
  if (resolvesIf && !valuesIn(api, resolvesIf.at).some((value) => resolvesIf.is.test(sourceOf(value))))
    return undefined;
  if (recipients && !hasSeveralRecipients(valuesIn(api, recipients.to), valuesIn(api, recipients.copies)))
    return undefined;

  if (failsIn)
    return { kind: STATUS_MEMBERS.includes(failsIn[0] ?? "") && request ? "status" : "field", members: failsIn };
  if (sdk.failure === "errorField") return { kind: "field", members: ["error", "status"] };
  // A request of `node:http` gives its status to a callback.
  if (sdk.failure !== "status" || spec.http?.body.length === 0) return undefined;
  return REFUSES_IN_BODY.test(request?.address ?? "")
    ? { kind: "body", members: ["ok"] }
    : { kind: "status", members: STATUS_MEMBERS };
}

/** A mailer throws when every recipient is refused, so with one recipient nothing is hidden. */
const hasSeveralRecipients = (to: readonly Ref[], copies: readonly Ref[]): boolean =>
  copies.length > 0 ||
  to
    .flatMap((value) => resolve(value))
    .some((one) => one.kind === "expression" && one.ref.node.type === "ArrayExpression");

export function unreadFailuresIn(frame: Frame): UnreadFailure[] {
  const callsOfFile = (program: Ref): Ref[] =>
    foundIn(program).flatMap(({ operation, isDoubtful }) => (isDoubtful ? [] : operation.call));
  return foundIn({ node: frame.file.ast, frame })
    .filter(({ operation }) => !showsInOtherFile(frame, operation.call, callsOfFile))
    .map((failure) => (showsAtEarlierCaller(frame, failure) ? { ...failure, isDoubtful: true } : failure));
}

const CALLERS = { few: 5, read: 20, listed: 500 };

/** A helper that many files call, and whose result they pass over, has one cure. The first of them stands for all. */
function showsAtEarlierCaller({ world, file }: Frame, { operation, at }: UnreadFailure): boolean {
  const name = operation.call.frame.file !== file && isCall(at.node) ? calleeName(at.node) : undefined;
  const callers = name ? world.project.filesWith(file.path, { words: [name] }, CALLERS.listed) : [];
  const earlier = callers.length > CALLERS.few ? callers.filter(({ path }) => path < file.path) : [];
  return earlier
    .sort((a, b) => (a.path < b.path ? 1 : -1))
    .slice(0, CALLERS.read)
    .some((other) =>
      foundIn({ node: other.ast, frame: fileFrame(world, other) }).some(
        (one) => !one.isDoubtful && one.operation.call.node === operation.call.node,
      ),
    );
}

const foundIn = remembered(({ frame }: Ref): UnreadFailure[] => {
  const found = answeringHandlersIn(frame).flatMap((handler) =>
    operationsIn(handler.fn).flatMap((operation): UnreadFailure[] => {
      // A refused precondition is the business of `no-ignored-conflict`.
      const sign = isKnown(operation) ? failureSignOf(operation) : undefined;
      if (!sign || !matters(handler, operation) || preconditionsOf(operation).length > 0) return [];
      // A call that nobody waits for is the business of `no-dropped-action`.
      if (isLetGo(operation.end.node)) return [];
      if (isLeftToChance(handler, operation) || isAfterthought(handler, operation)) return [];
      const uses = forwardUsesOf(operation.end);
      const noticed = uses.filter((use) => notices(handler, sign, use));
      if (noticed.length > 0 && readsOnlyStatusOfMutation(operation, uses))
        return [{ handler, operation, sign: GRAPHQL_ERRORS, at: lastStopIn(frame, operation.call, handler) }];
      const logged = noticed.length > 0 ? onlyLoggedTest(handler, operation, noticed) : undefined;
      if (noticed.length > 0 && !logged) return [];
      // A bot's menu or a button's spinner is set on the way, and again on the next event.
      const isSetUp = handler.spec.kind === "route" && operation.does === "create" && harmOfCall(operation) === "none";
      const isDoubtful =
        isSetUp || isSideWrite(operation, stopsTo(operation, handler.fn)) || showsWholeBody(handler, uses);
      return [{ handler, operation, sign, logged, isDoubtful, at: lastStopIn(frame, operation.call, handler) }];
    }),
  );
  // A request function that many tools share has one fault.
  const calls = new Set<Ref["node"]>();
  const once = found.filter(({ operation }) => calls.size < calls.add(operation.call.node).size);
  return oncePerPlace([...once, ...outsideHandlers(frame)]);
});

const mayResolveOnFailure = namedLike(
  ({ failsIn, does }, { failure }) => does !== "read" && (failsIn !== undefined || failure === "errorField"),
);

/** Also in a race, as with a timer, whose result is the call's. */
function isWaitedOn(call: Node): boolean {
  const race = call.parent?.type === "ArrayExpression" ? callTaking(call.parent) : undefined;
  return race && calleeName(race) === "race" ? isWaitedOn(race) : isAwaited(call) || isReturned(call);
}

/** The calls that this file makes itself, and that none of its handlers has answered for. */
function outsideHandlers(frame: Frame): UnreadFailure[] {
  const candidates = indexOf(frame.file).calls.filter(
    (node) =>
      (isWaitedOn(node) || memberOn(node)) &&
      !isEveryday(node) &&
      (mayResolveOnFailure(node) || calleeName(node) === "fetch"),
  );
  const judged = new Set(
    (candidates.length > 0 ? answeringHandlersIn(frame) : []).flatMap(({ fn }) =>
      operationsIn(fn).map(({ call }) => call.node),
    ),
  );
  return candidates.flatMap((node) => {
    const fn = judged.has(node) ? undefined : functionAround(node);
    const operation = fn && operationOf({ node, frame });
    const sign = operation && failureSignOf(operation);
    if (!fn || !operation || !sign || !matters(undefined, operation) || preconditionsOf(operation).length > 0)
      return [];
    const { end, known } = operation;
    // A client of the program's own, with the same name, may throw.
    if (known.spec.runsTool && !known.api.isTraced && valuesIn(known.api, ["0.name"]).length === 0) return [];
    const isOutward = isWrite(operation) && reachesPersonOrMoney(operation);
    if (!isWaitedOn(end.node) || (known.request && !isOutward)) return [];
    const { hops } = failurePathOf(end, writtenIn(node) ?? fn);
    if (closest(node, isAside, fn) || hops.some(ignores) || catchAround(node, fn)) return [];
    // With no handler to answer, to log the failure is a fair choice.
    const uses = forwardUsesOf(end).filter(
      (use) =>
        notices(undefined, sign, use) || (use.kind === "argument" && sign.members.includes(use.members[0] ?? "")),
    );
    // A helper may hand the result on, to callers of which none looks at it.
    const isHandedOn =
      isOutward &&
      uses.length > 0 &&
      uses.every(({ kind, ref }) => kind === "return" && functionAround(ref.node) === fn);
    const callers = isHandedOn ? callSitesOf({ node: fn, frame }) : [];
    if (
      uses.length > 0 &&
      (callers.length === 0 || !callers.every((site) => isDiscarded(site.node) && isAwaited(site.node)))
    )
      return [];

    const failsWhole = known.sdk.failure !== undefined || known.spec.hidesRefusal === true || operation.movesMoney;
    const expectsThrow = hops.some((hop) => hop.is === "caught");
    // To wait for a transaction has no other purpose than to learn how it ended.
    const isWanted = known.spec.runsTool
      ? mayActAsTool(operation)
      : operation.does === "wait" ||
        (failsWhole &&
          (isOutward ||
            expectsThrow ||
            isClaimedAsDone(end) ||
            isNamesake(operation, { node: writtenIn(node) ?? fn, frame })));
    return {
      handler: undefined,
      operation,
      sign,
      at: operation.call,
      isDoubtful: !isWanted || isOneOff(frame.file.path) || isSideWrite(operation, [operation.call]),
    };
  });
}

/** The tool's answer is the server's own, so the model gets the words of a refusal, and no claim that it worked. */
const showsWholeBody = ({ spec, fn }: Handler, uses: readonly Use[]): boolean =>
  spec.kind === "tool" &&
  uses.some(
    ({ kind, ref, members }) =>
      kind === "return" &&
      members.join() === "json" &&
      functionAround(ref.node) === fn.node &&
      unwrap(ref.node).type !== "ObjectExpression",
  );

/** GraphQL answers 200 to most refusals. */
export const GRAPHQL_ERRORS: FailureSign = { kind: "body", members: ["errors"] };

const readsOnlyStatusOfMutation = ({ known: { request } }: KnownOperation, uses: readonly Use[]): boolean =>
  /graphql/i.test(request?.address ?? "") && uses.every(({ members: [first = ""] }) => STATUS_MEMBERS.includes(first));

const matters = (handler: Handler | undefined, operation: Operation): operation is KnownOperation =>
  (operation.known?.spec.failsIn !== undefined && /^(work|wait)$/.test(operation.does ?? "")) ||
  isEffect(handler, operation);

const MAX_CALLS_AWAY = 2;

const isAside = (outer: Node): boolean =>
  (outer.parent?.type === "TryStatement" && outer === outer.parent.finalizer) ||
  (isCall(outer) && RUNS_AFTER_ANSWER.test(calleeName(outer) ?? "")) ||
  (isCall(outer) && calleeName(outer) === "allSettled" && isDiscarded(outer));

const ignores = (hop: Hop): boolean =>
  hop.is === "caught" && (isCall(hop.by.node) ? onlyLogs(hop.code) : statementsOf(hop.code)?.length === 0);

/** A clean-up, an afterthought, or a call under an empty `catch`: its author has chosen to go on whatever happens. */
function isLeftToChance(handler: Handler, operation: KnownOperation): boolean {
  const stops = stopsTo(operation, handler.fn);
  const limitOf = ({ frame }: Ref): Node => frame.call?.fn ?? handler.fn.node;
  if (stops.some((stop) => closest(stop.node, isAside, limitOf(stop)))) return true;
  // A net under all of a handler's work is no choice about a message or a payment far inside it.
  const isAboutIt = ({ at }: Hop): boolean =>
    at.frame.depth + 1 >= operation.call.frame.depth || !reachesPersonOrMoney(operation);
  const isIgnored = failurePathOf(operation.end, handler.fn.node).hops.some((hop) => ignores(hop) && isAboutIt(hop));
  // So far from the handler, what a helper's callers expect of it cannot be told.
  const isRemote =
    operation.call.frame.file !== handler.fn.frame.file &&
    stops.length > MAX_CALLS_AWAY + 1 &&
    distanceTo(operation.call, handler.fn.frame) > 1;
  return isRemote || (isIgnored && !isSoleCall(handler, stops));
}

const isSoleCall = (handler: Handler, [site, ...inner]: readonly Ref[]): boolean =>
  site !== undefined && inner.length === 0 && holdsAllWork(handler, site.node);

/** Whether this use could bring the failure to light. In doubt, it could. */
function notices(handler: Handler | undefined, sign: FailureSign, { kind, ref, members, isFollowed }: Use): boolean {
  const [first] = members;
  const isWhole = first === undefined || (first === TEXT && sign.kind === "field");
  const outerCall = kind === "argument" ? callTaking(ref.node) : undefined;
  if ((outerCall && onlyLogs(outerCall)) || (sign.kind === "body" && STATUS_MEMBERS.includes(first ?? "")))
    return false;
  if (first !== undefined && (THROWS_INSTEAD.test(first) || first === ELEMENT)) return true;
  // Each element is an `[error, result]` pair, which is usually taken apart by position.
  if (sign.members[0] === "0" && (kind !== "member" || members.length > 0)) return !isFollowed;
  // It is free text, and empty over HTTP/2.
  if (first === "statusText" && kind === "return" && functionAround(ref.node) === handler?.fn.node) return false;
  // The content of a tool's result has one form, whether the tool worked or not.
  const isContent = first === "content" || (first === "structuredContent" && members.length === 1 && kind !== "test");
  if (sign.members[0] === "isError" && (isContent || (!first && kind === "test"))) return false;
  if (first !== undefined && sign.members.includes(first)) return kind !== "member";
  const isBodyField = first === "json" && members.length === 2 && members[1] !== TEXT;
  switch (kind) {
    case "member":
      // The `data` of a failed call is null, so taking a member of it throws.
      return sign.kind === "field"
        ? sign.members.includes(members.at(-1) ?? "") ||
            (members.length > 1 && first === "data" && !(ref.node.type === "MemberExpression" && ref.node.optional))
        : members.slice(1).some((name) => FAILURE_MEMBER.test(name));
    case "argument":
      // A field that a refusal's body lacks is undefined, and a write takes that without a word.
      return !isFollowed && !(isBodyField && !!outerCall && operationsAt(refTo(outerCall, ref)).some(isWrite));
    case "return":
      // A model sees the `error` of a result that a tool hands on. A queue does not.
      return !handler || functionAround(ref.node) !== handler.fn.node || (isWhole && handler.spec.kind !== "job");
    default:
      return true;
  }
}

/** `if (error) console.error(error)`, after which a handler with no other work goes on as if all were well. */
function onlyLoggedTest(handler: Handler, operation: KnownOperation, noticed: readonly Use[]): Ref | undefined {
  const [test, ...others] = noticed.filter(({ kind }) => kind !== "member");
  const [site, ...inner] = stopsTo(operation, handler.fn);
  if (test?.kind !== "test" || others.length > 0 || !site || inner.length > 0) return undefined;
  const outer = test.ref.node.parent;
  const isNegated = outer?.type === "UnaryExpression";
  const statement = isNegated ? outer.parent : outer;
  const isLoggedOnly =
    statement?.type === "IfStatement" &&
    !statement.alternate &&
    (statementsOf(statement.consequent) ?? [statement.consequent]).every(
      (one) => onlyLogs(one) || (handler.spec.kind === "job" && one.type === "ReturnStatement" && !one.argument),
    );
  const holdsOnFailure = isNegated === (test.members[0] === "ok");
  return isLoggedOnly && holdsOnFailure && handler.spec.kind !== "route" && holdsAllWork(handler, site.node)
    ? { node: statement, frame: test.ref.frame }
    : undefined;
}
