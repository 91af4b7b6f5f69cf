import { RAW_CALLS } from "../../catalog/streams.ts";
import type { Sdk, WriteAction } from "../../catalog/types.ts";
import { wordsIn } from "../../catalog/words.ts";
import { attached } from "../attached.ts";
import { branchAt } from "../handlers/branches.ts";
import { callsIn } from "../handlers/callbacks.ts";
import { handlersIn } from "../handlers/find.ts";
import type { Handler } from "../handlers/handler.ts";
import { BOOKKEEPING } from "../heuristics/calls.ts";
import { harmOfAction, type Harm } from "../heuristics/harm.ts";
import { HOLDS_OWN_OBJECTS } from "../heuristics/member-names.ts";
import { MADE_IN_MEMORY } from "../heuristics/outcomes.ts";
import { NEXT_PAGE } from "../heuristics/requests.ts";
import {
  OVERWRITES,
  PREPARES_OR_TIDIES,
  READ_VERB,
  REMOVES,
  RUNS_ANY_REQUEST,
  WRITE_VERB,
} from "../heuristics/verbs.ts";
import { linkedCalleesOf } from "../links/linked-callees.ts";
import { namesOf, sdksOf } from "../operations/api.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { functionsCalledBy, isEveryday, mayBeWaitedFor } from "../operations/callees.ts";
import { routeOf, type Request } from "../operations/http.ts";
import { onlyComputes } from "../operations/may-act.ts";
import { isOnFile, isWrite, operationOf, type KnownOperation, type Operation } from "../operations/operation.ts";
import { operationsAt } from "../operations/reach.ts";
import { isOutward } from "../operations/summaries.ts";
import { mutationAmong } from "../operations/texts.ts";
import { catchAround, isAwaitedOrJoined, isDiscarded, isReturned } from "../syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  bodyAround,
  calleeName,
  calleeOf,
  isCall,
  isFunction,
  memberOn,
  receiverOf,
  stringOf,
  unwrap,
  type CallNode,
} from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { derivesFrom, spreadOf } from "../values/flow.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { isParameterOf, namesIn } from "../values/origin.ts";
import { calleesOf } from "../values/resolve.ts";
import { footprintOf } from "./footprint.ts";
import { purposeByDescription, statedHarm, statedPurpose } from "./purpose.ts";
import { isAwaitedByHelper } from "./waiting.ts";

// Effects that the catalog does not know. A call that leads out of sight is taken for one when its verb says so, or
// when it is all that a tool named for a change does.

const UNKNOWN_CLIENT: Sdk = { name: "an unknown client", packages: [] };

/** Whether a change is known only by its name, so that how it fails is not. */
export const isInferred = ({ known }: KnownOperation): boolean => known.sdk === UNKNOWN_CLIENT;

export const inferredEffectsOf = attached((handler: Handler): KnownOperation[] => {
  const { untraced, operations } = footprintOf(handler.fn);
  const calls = untraced.filter((call) => mayBeEffect(call) && statedPurpose(handler, call) !== "reads");
  const named = calls.flatMap((call) => byItsVerb(call, statedPurpose(handler, call) === "writes") ?? []);
  if (handler.spec.kind !== "tool") return named;

  const branchOf = (call: Ref): string | undefined => branchAt(handler, call)?.name;
  const known = operations.filter((one) => isWrite(one) && !isBookkeeping(one));
  const inPlace = namedInTool(handler, [...known, ...named]);
  const explained = new Set([...known, ...named, ...inPlace].map(({ call }) => branchOf(call)));
  // A name is all the evidence for these, and a description that tells of a read outweighs it.
  const isOpen = (call: Ref): boolean =>
    !explained.has(branchOf(call)) &&
    statedPurpose(handler, call) === "writes" &&
    (branchOf(call) !== undefined || purposeByDescription(handler) !== "reads");
  const namesItsVerb = (call: Ref<CallNode>, words: readonly string[]): boolean => {
    const verb = wordsIn(branchOf(call) ?? handler.name ?? "").find((word) => WRITE_VERB.test(word));
    return verb !== undefined && words.includes(verb);
  };
  // Some APIs act on a GET, and some clients answer by an event and not by a promise.
  const commanding = operations.flatMap(({ does, known: { request }, call }) =>
    request && does === "read" && namesItsVerb(call, wordsAsked(handler, request, call)) ? call : [],
  );
  const unawaited = untraced.filter(
    (call) =>
      isDiscarded(call.node) &&
      mayBeEffect(call, true) &&
      namesItsVerb(call, wordsIn(calleeName(call.node) ?? "").slice(0, 1)) &&
      isOfPackage(call),
  );
  const asking = operations.filter(({ does, known }) => does === "work" && known.request).map(({ call }) => call);
  const lastByBranch = new Map<string | undefined, Ref<CallNode>>();
  const guessed = [...changesInMemory(handler), ...calls.filter(mayBeTheWork), ...asking];
  const raw = untraced.filter((call) => isOpen(call) && isRaw(call));
  // Later ones are the better evidence.
  const candidates = [
    ...raw.filter((call) =>
      routeTo(call).some((stop) => isCall(stop.node) && takesInput(handler, refTo(stop.node, stop))),
    ),
    ...raw.filter((call) => takesInput(handler, call)),
    ...commanding,
    ...unawaited,
    ...guessed.filter((call) => isOpen(call) && takesInput(handler, call)),
  ];
  for (const call of candidates.filter(isOpen)) lastByBranch.set(branchOf(call), call);
  return [
    ...named,
    ...inPlace,
    ...[...lastByBranch].map(([branch, call]) => effectAt(call, actionOf(branch ?? handler.name ?? ""))),
  ];
});

/** The tool's own calls that are named for the harm that the tool is, in each branch where nothing else shows it. */
function namedInTool(handler: Handler, writes: readonly KnownOperation[]): KnownOperation[] {
  const branchOf = (call: Ref): string | undefined => branchAt(handler, call)?.name;
  const isShown = (call: Ref): boolean =>
    writes.some((one) => branchOf(one.call) === branchOf(call) && shows(one, handler.fn));
  return callsIn(handler.fn)
    .filter((node) => mayBeWaitedFor(node) && !catchAround(node, handler.fn.node))
    .map((node) => refTo(node, handler.fn))
    .filter(
      (call) => isSameHarm(statedHarm(handler, call), harmOfAction(calleeName(call.node) ?? "")) && !isShown(call),
    )
    .flatMap((call) => namedEffectAt(call) ?? []);
}

/** An order may be called a trade, but not a message. */
const isSameHarm = (...harms: (Harm | "none" | undefined)[]): boolean =>
  harms.every(isHarm) && new Set(harms.map((harm) => harm === "message")).size === 1;

const isHarm = (harm: Harm | "none" | undefined): harm is Harm => harm !== undefined && harm !== "none";

/** The effect that a call into an unknown package is by its verb alone, wherever it is made. */
export const inferredEffectAt = (call: Ref<CallNode>): KnownOperation | undefined =>
  operationOf(call) || functionsCalledBy(call).length > 0 || !mayBeEffect(call) ? undefined : byItsVerb(call, false);

/** The message, payment or order that a helper is named for, where its code leads out of sight before that is seen. */
export function namedEffectAt(call: Ref<CallNode>): KnownOperation | undefined {
  // `return textResult(…)` only shapes an answer.
  const mayWait =
    isAwaitedOrJoined(call.node) || !!receiverOf(call.node) || functionsCalledBy(call).some(({ node }) => node.async);
  const harm = mayBeWaitedFor(call.node) && mayWait ? harmOfAction(calleeName(call.node) ?? "") : undefined;
  if (!isHarm(harm) || operationOf(call) || operationsAt(call).some((one) => shows(one, call))) return undefined;
  const helpers = functionsCalledBy(call);
  const isUntraced =
    helpers.length === 0 || helpers.some((fn) => footprintOf(fn).untraced.some(({ node }) => isAwaitedOrJoined(node)));
  return isUntraced && mayBeEffect(call) ? effectAt(call, harm === "message" ? "send" : "create") : undefined;
}

/** Whether an operation can be what a call is for. A file, or a row far down in helpers, is their own plumbing. */
const shows = (operation: Operation, call: Ref): boolean =>
  isWrite(operation) &&
  !isOnFile(operation) &&
  (isOutward(operation) ||
    (!isBookkeeping(operation) && distanceTo(operation.call, call.frame) <= MAX_DISTANCE_OF_ROW));

const MAX_DISTANCE_OF_ROW = 2;

/** The words of a request's path, and of the commands that are passed down to it. */
function wordsAsked({ fn }: Handler, request: Request, call: Ref<CallNode>): string[] {
  const sites = routeTo(call).slice(fn.frame.depth, -1);
  const commands = sites.flatMap(({ node }) => (isCall(node) ? (stringOf(argumentsOf(node)[0]) ?? []) : []));
  return [routeOf(request), ...commands.filter((text) => !text.includes(" "))].flatMap(wordsIn);
}

function mayBeEffect(call: Ref<CallNode>, mayBeUnawaited = false): boolean {
  const name = calleeName(call.node) ?? "";
  // `Service.create()` is given nothing to store.
  const isFactory = MADE_IN_MEMORY.test(name) || (name === "create" && argumentsOf(call.node).length === 0);
  const isWaitedFor =
    mayBeUnawaited ||
    isAwaitedOrJoined(call.node) ||
    call.node.parent.type === "YieldExpression" ||
    isReturned(call.node) ||
    !!memberOn(call.node) ||
    isAwaitedByHelper(call);
  // A limiter or a tracer runs the work that it is given, and that is followed by itself.
  const runsCallback = argumentsOf(call.node).length === 1 && argumentsOf(call.node).some(isFunction);
  return (
    isWaitedFor &&
    !isFactory &&
    (!isEveryday(call.node) || isAwaitedOrJoined(call.node)) &&
    !runsCallback &&
    !onlyAsks(call.node) &&
    !BOOKKEEPING.test(wordsIn(labelOfCall(call)).join(" ")) &&
    !isGivenByFramework(call)
  );
}

/** `session.send("Page.getTree")`: a protocol's client is told the command, whose verb says more than the method's. */
function onlyAsks(call: CallNode): boolean {
  const name = calleeName(call) ?? "";
  if (argumentsOf(call).some((one) => NEXT_PAGE.test(accessPath(one)?.names.at(-1) ?? ""))) return true;
  const command = name === "send" || RUNS_ANY_REQUEST.test(name) ? stringOf(unwrap(argumentsOf(call)[0] ?? call)) : "";
  const words = /^\w+(\.\w+)+$/.test(command ?? "") ? wordsIn(command?.split(".").at(-1) ?? "") : [];
  return READ_VERB.test(words[0] ?? "") && !words.some((word) => WRITE_VERB.test(word));
}

/** `extra.sendNotification(…)` and `context.log(…)` talk to the host. */
const isGivenByFramework = (call: Ref<CallNode>): boolean =>
  calleesOf(call).some((origin) =>
    origin.kind === "parameter"
      ? namesIn(origin.path).length <= 1 &&
        !origin.fn.frame.call &&
        origin.fn.frame.world.isHandler(origin.fn) &&
        !isInputOfTool(origin.fn, origin.index)
      : sdksOf(origin).some(({ handlers }) => handlers) &&
        !namesIn(origin.path).some((name) => HOLDS_OWN_OBJECTS.test(name)),
  ) && !operationOf(call)?.known.spec.runsTool;

/** What a step of the user's own tool is handed first comes from the step before it. */
const isInputOfTool = ({ node, frame }: Ref, index: number): boolean =>
  index === 0 &&
  handlersIn(frame).some(
    ({ fn, spec, framework }) => fn.node === node && spec.kind === "tool" && !framework && !spec.input,
  );

const isRaw = (call: Ref<CallNode>): boolean =>
  !catchAround(call.node, bodyAround(call.node)) &&
  calleesOf(call).some(
    (origin) =>
      origin.kind === "package" &&
      RAW_CALLS.packages.test(origin.name) &&
      RAW_CALLS.calls.test(namesOf(origin).join(".")),
  );

const isOfPackage = (call: Ref<CallNode>): boolean =>
  [...calleesOf(call), ...linkedCalleesOf(call)].some(({ kind }) => kind === "package");

function byItsVerb(call: Ref<CallNode>, isInWritingTool: boolean): KnownOperation | undefined {
  const mutation = mutationIn(call);
  if (mutation !== undefined) return effectAt(call, actionOf(mutation), mutation);
  const words = wordsIn(calleeName(call.node) ?? "");
  const isForeign = isOfPackage(call);
  // A generated client may put the verb last, as in `chatPostMessage`.
  const verb = (isForeign ? words : words.slice(0, 1)).find((word) => WRITE_VERB.test(word) || READ_VERB.test(word));
  // A browser or a connection is launched and closed around the work.
  const isAboutSession = verb === "close" || words.join() === "launch";
  const isChange = verb !== undefined && WRITE_VERB.test(verb) && !isAboutSession && (isForeign || isInWritingTool);
  return isChange ? effectAt(call, actionOf(words.join(" "))) : undefined;
}

/** The user's own helpers that are named for a change, and that do more than work out a value. */
const changesInMemory = ({ fn }: Handler): Ref<CallNode>[] =>
  callsIn(fn)
    .filter((node) => isAwaitedOrJoined(node) && WRITE_VERB.test(wordsIn(calleeName(node) ?? "")[0] ?? ""))
    .map((node) => refTo(node, fn))
    .filter((call) => functionsCalledBy(call).length > 0 && mayBeEffect(call) && !onlyComputes(call))
    .filter((call) => operationsAt(call).length === 0);

const mayBeTheWork = (call: Ref<CallNode>): boolean => {
  const { node } = call;
  const name = calleeName(node) ?? "";
  if (catchAround(node, bodyAround(node)) || servesRead(call)) return false;
  return RUNS_ANY_REQUEST.test(name) || !(READ_VERB.test(wordsIn(name)[0] ?? "") || PREPARES_OR_TIDIES.test(name));
};

/** It lies behind two helpers that are named for reading. One alone may be a client's general `query` or `fetch`. */
const servesRead = (call: Ref): boolean =>
  routeTo(call)
    .slice(0, -1)
    .filter(({ node }) => isCall(node) && READ_VERB.test(wordsIn(calleeName(node) ?? "")[0] ?? "")).length > 1;

const takesInput = (handler: Handler, call: Ref<CallNode>): boolean =>
  argumentsOf(call.node).some((node) =>
    derivesFrom(refTo(spreadOf(node), call), (origin) => isParameterOf(origin, handler.fn.node)),
  );

function actionOf(name: string): WriteAction {
  const verb = wordsIn(name).find((word) => WRITE_VERB.test(word)) ?? "";
  return REMOVES.test(verb) ? "delete" : OVERWRITES.test(verb) ? "update" : verb === "send" ? "send" : "create";
}

const mutationIn = (call: Ref<CallNode>): string | undefined =>
  RUNS_ANY_REQUEST.test(calleeName(call.node) ?? "")
    ? mutationAmong(
        argumentsOf(call.node)
          .slice(0, 1)
          .map((node) => refTo(node, call)),
      )
    : undefined;

export function labelOfCall({ node }: Ref<CallNode>): string {
  const names = accessPath(calleeOf(node))?.names.filter((name) => name !== "this");
  return names?.slice(-2).join(".") || (calleeName(node) ?? "a computed call");
}

function effectAt(call: Ref<CallNode>, does: WriteAction, label = labelOfCall(call)): KnownOperation {
  const api = { call, path: [], dotted: label, sdks: [], isTraced: false };
  const known = { sdk: UNKNOWN_CLIENT, spec: { match: /^/, does }, api };
  return { call, end: call, does, label, movesMoney: false, known };
}
