import { handlersIn } from "../handlers/find.ts";
import { definedValues, type Handler } from "../handlers/handler.ts";
import { ABOUT_EMPTY_BODY, ADMITS_FAILURE, CLAIMS_CHANGE, LAYS_OUT } from "../heuristics/answers.ts";
import { WAS_CALLED_OFF } from "../heuristics/outcomes.ts";
import { inferredEffectsOf, isInferred } from "../model/inferred.ts";
import { statedPurpose } from "../model/purpose.ts";
import { functionsCalledBy } from "../operations/callees.ts";
import { isOnFile, type KnownOperation } from "../operations/operation.ts";
import { sitesIn } from "../operations/reach.ts";
import { isInFile, oncePerPlace, showsInOtherFile } from "../ownership.ts";
import { catchAround, conditionsOn, endOfBlock, leaves } from "../syntax/control.ts";
import { calleeName, contains, findAll, isCall, memberName, memberOn, spells, unwrap } from "../syntax/nodes.ts";
import type { FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo, writesTo } from "../syntax/scope.ts";
import { callersOf, refTo, remembered, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { isPurposeOf } from "./effects.ts";
import { hiddenBy, type Hidden } from "./hidden.ts";
import { NO_ANSWER, vagueAnswer, type VagueAnswer } from "./answer.ts";
import { isToolsChange } from "./changes.ts";
import { earlierThan } from "./earlier.ts";
import { followsFailure, waysOut } from "./ways-out.ts";

/** One way out of a tool after it has changed something. */
export interface Exit {
  readonly handler: Handler;
  /** The handler, or the helper that it hands its work to. */
  readonly fn: Ref<FunctionNode>;
  /** The returned expression, a bare `return`, or the body whose end is reached. */
  readonly exit: Ref;
  readonly changes: readonly [KnownOperation, ...KnownOperation[]];
  /** Undefined where the answer is not known to be vague. */
  readonly answer: VagueAnswer | undefined;
}

export interface VagueResult extends Exit {
  readonly answer: VagueAnswer;
  /** Where to report it, in the checked file. */
  readonly at: Ref;
  /** Undefined where its words leave the model little to guess. */
  readonly hides: Hidden | undefined;
}

export function vagueResultsIn(frame: Frame): VagueResult[] {
  const exitsOfFile = (program: Ref): Ref[] => foundIn(program).map(({ exit }) => exit);
  return oncePerPlace(
    foundIn({ node: frame.file.ast, frame }).filter(({ exit }) => !showsInOtherFile(frame, exit, exitsOfFile)),
  );
}

const foundIn = remembered(({ frame }: Ref): VagueResult[] => {
  const byExit = new Map<Node, VagueResult>();
  for (const found of handlersIn(frame).flatMap(exitsOf)) {
    const { handler, exit, answer } = found;
    if (!answer || byExit.has(exit.node)) continue;
    const stop = routeTo(exit).findLast((one) => isInFile(frame, one));
    const at = !stop || stop.node.type === "BlockStatement" ? handler.declaration : stop;
    byExit.set(exit.node, { ...found, answer, at, hides: hiddenBy(found, answer) });
  }
  return [...byExit.values()];
});

/** The ways in which a tool reports success after a change. */
export function exitsOf(handler: Handler): Exit[] {
  if (handler.spec.kind !== "tool" || handler.spec.answersCaller || handler.fn.node.generator) return [];
  // What the model sees is then not the returned value.
  if (definedValues(handler, "toModelOutput").length > 0) return [];
  return exitsIn(handler, handler.fn, []);
}

function exitsIn(handler: Handler, fn: Ref<FunctionNode>, earlier: readonly KnownOperation[]): Exit[] {
  const assumed = inferredEffectsOf(handler).flatMap((change) => {
    const call = routeTo(change.call).find(({ frame }) => frame === fn.frame);
    const isOwn = isCall(call?.node) && contains(fn.node, call.node) && statedPurpose(handler, call) === "writes";
    return isOwn && isCall(call.node)
      ? { call: refTo(call.node, call), end: refTo(call.node, call), operations: [change] }
      : [];
  });
  const sites = [...sitesIn(fn), ...assumed]
    .map((site) => ({ ...site, changes: site.operations.filter((operation) => isToolsChange(handler, operation)) }))
    .filter(({ changes, call }) => changes.length > 0 && !catchAround(call.node, fn.node));
  if (sites.length === 0 && earlier.length === 0) return [];

  const sitesBefore = earlierThan(sites, ({ end }) => end.node, fn.node);
  return waysOut(fn).flatMap((node): Exit[] => {
    const exit = refTo(node, fn);
    const isEnd = node.type === "BlockStatement";
    // Types show that a `switch` whose cases all answer has no other way out.
    if (isEnd && endsInSwitch(node)) return [];
    const before = isEnd
      ? sitesBefore(endOfBlock(node)).filter(({ end }) => contains(node, end.node))
      : sitesBefore(node);
    if (catchAround(node, fn.node) || followsFailure(node, fn.node)) return [];

    // `return handleRefund(args)`: the helper's answers are the tool's.
    const handedOn = before.find(({ call }) => call.node === heldValue(exit));
    const helper =
      handedOn &&
      callersOf(handedOn.changes[0]?.call.frame ?? fn.frame).find(({ call }) => call?.site.node === handedOn.call.node);
    const all = [...earlier, ...before.flatMap((site) => site.changes)];
    const [first, ...others] = all.every(isInferred) ? all : all.filter((change) => !isInferred(change));
    if (helper?.call) {
      const outside = before.flatMap((site) => (site === handedOn ? [] : site.changes));
      return exitsIn(handler, { node: helper.call.fn, frame: helper }, [...earlier, ...outside]);
    }
    if (!first) return [];

    const answer = isEnd || node.type === "ReturnStatement" ? NO_ANSWER : vagueAnswer(exit);
    const found: Exit = { handler, fn, exit, changes: [first, ...others], answer };
    if (!answer) return [found];
    if (showsRecord(exit) || (answer.kind === "bare" && standsForEmptyBody(exit, fn.node)))
      return [{ ...found, answer: undefined }];
    return answer.kind !== "nothing" &&
      (ADMITS_FAILURE.test(answer.words.slice(0, 80)) || WAS_CALLED_OFF.test(answer.words))
      ? []
      : [isReportable(found, answer) ? found : { ...found, answer: undefined }];
  });
}

function endsInSwitch(node: Node | undefined): boolean {
  if (node?.type === "BlockStatement") return endsInSwitch(node.body.at(-1));
  if (node?.type === "TryStatement") return endsInSwitch(node.block) && (!node.handler || leaves(node.handler.body));
  return node?.type === "SwitchStatement" && node.cases.every((one) => one.consequent.length === 0 || leaves(one));
}

/** The call in `return call()`, and in `const result = await call(); return result`. */
function heldValue({ node, frame }: Ref): Node {
  const value = unwrap(node);
  const binding = value.type === "Identifier" ? bindingOf(frame.file, value) : undefined;
  const { declaration } = binding?.kind === "const" && writesTo(frame.file, binding).length === 0 ? binding : {};
  const isWhole = declaration?.type === "VariableDeclarator" && declaration.id.type === "Identifier";
  return isWhole && declaration.init ? unwrap(declaration.init) : value;
}

/** `text ? JSON.parse(text) : { success: true }` passes on all that the server said. */
const standsForEmptyBody = (exit: Ref, fn: FunctionNode): boolean =>
  conditionsOn(exit.node, fn).some(({ test, encloses }) => encloses && spells(test, ABOUT_EMPTY_BODY));

/** A function that lays out this many fields of one record shows the record, if in a form of its own. */
const MIN_FIELDS_SHOWN = 6;

function showsRecord(exit: Ref, depth = 0): boolean {
  const calls = findAll(exit.node, isCall).filter((call) => LAYS_OUT.test(calleeName(call) ?? ""));
  return calls.some((call) =>
    functionsCalledBy(refTo(call, exit)).some((fn) => {
      const [record] = fn.node.params;
      const binding = record?.type === "Identifier" ? bindingOf(fn.frame.file, record) : undefined;
      const fields = (binding ? referencesTo(fn.frame.file, binding) : []).flatMap((use) => memberOn(use) ?? []);
      const names = new Set(fields.map(memberName));
      return (names.has("id") && names.size >= MIN_FIELDS_SHOWN) || (depth === 0 && showsRecord(fn, 1));
    }),
  );
}

function isReportable({ handler, exit, changes }: Exit, { kind, words }: VagueAnswer): boolean {
  // A home-made tool may answer through a callback or a response object.
  if (kind === "nothing" && (handler.spec.result === undefined || handler.spec.result === "mcp")) return false;
  // A POST or a file may be a means to an answer, so there the tool's name or its own words must speak of a change.
  const isSure = changes.some((change) => (change.known.request ? change.does !== "create" : !isOnFile(change)));
  return (
    statedPurpose(handler, exit) === "writes" ||
    CLAIMS_CHANGE.test(words) ||
    (kind === "prose"
      ? isSure && (words.length < 20 || changes.some((one) => isPurposeOf(handler, one)))
      : isSure || kind === "bare")
  );
}
