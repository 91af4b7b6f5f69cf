import { branchAt } from "../analysis/handlers/branches.ts";
import { callsIn } from "../analysis/handlers/callbacks.ts";
import { isDescribedTool } from "../analysis/handlers/described.ts";
import { entriesIn, handlersIn } from "../analysis/handlers/find.ts";
import type { Handler } from "../analysis/handlers/handler.ts";
import { lostToolsIn, standsForTable, type LostTool } from "../analysis/handlers/registered.ts";
import { mayHaveToolLoop, toolLoopAt } from "../analysis/handlers/tool-loops.ts";
import { BOOKKEEPING } from "../analysis/heuristics/calls.ts";
import { consequenceOf } from "../analysis/model/consequence.ts";
import { footprintOf, type Footprint } from "../analysis/model/footprint.ts";
import { inferredEffectsOf, isInferred, labelOfCall } from "../analysis/model/inferred.ts";
import { statedPurpose } from "../analysis/model/purpose.ts";
import { mayRunTools } from "../analysis/model/tool-calls.ts";
import { isBookkeeping } from "../analysis/operations/bookkeeping.ts";
import { isWrite, type KnownOperation } from "../analysis/operations/operation.ts";
import { exitsOf, type Exit } from "../analysis/results/vague-results.ts";
import type { Place } from "../analysis/source.ts";
import { accessPath, calleeOf, declaredName, startOf, type CallNode } from "../analysis/syntax/nodes.ts";
import { placeOf, refTo, routeTo, sameRef, type Frame, type Ref } from "../analysis/values/frame.ts";
import { isParameterOf } from "../analysis/values/origin.ts";
import { calleesOf } from "../analysis/values/resolve.ts";
import type { Consequence, WriteAction } from "../catalog/types.ts";
import { wordsIn } from "../catalog/words.ts";
import { changesInMemory } from "./in-memory.ts";
import { keyedVerdict } from "./keyed.ts";
import { structuredVerdict } from "./structured.ts";
import { toolSetsIn, type ToolSet } from "./tool-sets.ts";
import { OTHER, variantsOf, type Variant } from "./variants.ts";
import { worstOf, type Verdict } from "./verdict.ts";
import { versionedVerdict } from "./versioned.ts";

export interface Call {
  readonly label: string;
  readonly place: Place;
}

export interface Tool {
  readonly name: string | undefined;
  /** Always in the file that was asked about. */
  readonly place: Place;
  readonly effects: readonly (Call & {
    readonly does: WriteAction;
    readonly consequence: Consequence;
    readonly isInferred: boolean;
  })[];
  readonly untraced: readonly Call[];
  readonly keyed: Verdict;
  readonly versioned: Verdict;
  readonly structured: Verdict;
  /** It stands for any number of tools, whose code is not in the project. */
  readonly isToolSet?: true;
  /** Set on a function that only looks like a tool. It is none of its own if some tool `runs` it. */
  readonly guessedFrom?: string;
  readonly runs: readonly string[];
  /** Where its handler is declared in the file. The tools of one dispatcher share that. */
  readonly declaredAt?: number;
}

type Acts = Omit<Footprint, "functions"> & { readonly inMemory?: () => Ref[] };
type Judge<T> = (handler: Handler, acts: Acts, exits: () => readonly Exit[]) => T;
type Outline = Pick<Tool, "name" | "place" | "isToolSet" | "guessedFrom" | "runs" | "declaredAt">;

/** The tools that a file declares, in the order of the text. */
export const toolsIn = (frame: Frame): Tool[] => judgedToolsIn(frame, judge);

/** The same tools without their effects and verdicts, which take most of the time. */
export const outlinesIn = (frame: Frame): (Outline & Pick<Tool, "untraced">)[] =>
  judgedToolsIn(frame, (handler, acts) => ({ untraced: untracedIn(handler, acts) }));

function judgedToolsIn<T>(frame: Frame, judge: Judge<T>): ((Outline & T) | Tool)[] {
  const handlers = handlersIn(frame).filter((handler) => handler.spec.kind === "tool" && !standsForTable(handler));
  const own = withoutHelpers(handlers.flatMap((handler) => toolsOf(handler, judge)));
  const loops = (mayHaveToolLoop(frame) ? entriesIn(frame) : []).flatMap(
    ({ body, handler }) => (handler?.spec.kind !== "tool" && toolLoopAt(body)) || [],
  );
  const inLoops = loops
    .flatMap((loop) => toolsInLoop(loop, judge))
    .filter(({ name }) => own.every((tool) => tool.name !== name));
  const unseen = [...toolSetsIn(frame).map(unseenTools), ...lostToolsIn(frame).map(lostTool)];
  return [...own, ...inLoops, ...unseen].sort((a, b) => a.place.start - b.place.start);
}

const UNKNOWN = { keyed: "unknown", versioned: "unknown", structured: "unknown" } as const;

const lostTool = ({ call, value }: LostTool): Tool => ({
  name: declaredName(call.node),
  place: placeOfCallee(call),
  effects: [],
  untraced: [{ label: accessPath(value.node)?.names.join(".") ?? labelOfCall(call), place: placeOf(value) }],
  ...UNKNOWN,
  runs: [],
});

function unseenTools({ call, sdk }: ToolSet): Tool {
  const place = placeOfCallee(call);
  return {
    name: `(${sdk})`,
    place,
    effects: [],
    untraced: [{ label: labelOfCall(call), place }],
    ...UNKNOWN,
    isToolSet: true,
    runs: [],
  };
}

export function withoutHelpers<T extends Pick<Tool, "guessedFrom" | "runs" | "name">>(tools: readonly T[]): T[] {
  const run = new Set(tools.flatMap(({ runs, name }) => runs.flatMap((id) => [id, idOfBranch(id, name)])));
  return tools.filter(({ guessedFrom }) => guessedFrom === undefined || !run.has(guessedFrom));
}

const idOf = ({ node, frame }: Ref): string => `${frame.file.path}@${startOf(node)}`;

/** A dispatcher's branch is a helper only of a tool with its name. One that runs some other branch does not stand for it. */
const idOfBranch = (id: string, name = ""): string => `${id} ${wordsIn(name).join(" ")}`;

function actsOf(handler: Handler): Footprint & Required<Acts> {
  const seen = footprintOf(handler.fn);
  const inferred = inferredEffectsOf(handler);
  const isLeft = (one: Ref): boolean => inferred.every(({ call }) => !sameRef(call, one));
  const operations = [...seen.operations.filter(({ call }) => isLeft(call)), ...inferred];
  let inMemoryFound: Ref[] | undefined;
  const inMemory = (): Ref[] => (inMemoryFound ??= changesInMemory(seen.functions));
  return { ...seen, operations, untraced: seen.untraced.filter(isLeft), inMemory };
}

/** The rest of such a function is the turn, and no tool's work. How a branch answers the model is not known. */
function toolsInLoop<T>(loop: Handler, judge: Judge<T>): (Outline & T)[] {
  const { operations, untraced } = actsOf(loop);
  const nameAt = (call: Ref): string | undefined => branchAt(loop, routeTo(call)[loop.fn.frame.depth] ?? call)?.name;
  const branches = callsIn(loop.fn).flatMap((node) => branchAt(loop, refTo(node, loop.fn)) ?? []);
  return [...new Map(branches.map((branch) => [branch.name, branch])).values()].flatMap(({ name, label }) => {
    const acts = {
      operations: operations.filter(({ call }) => nameAt(call) === name),
      untraced: untraced.filter((call) => nameAt(call) === name),
    };
    // A branch that only notes the call leaves the work to later code, and must not pass for read-only.
    if (acts.operations.length + acts.untraced.length === 0 || !isDescribedTool(loop.fn.frame, name)) return [];
    return { name, place: placeOf(label), runs: [], ...judge(loop, acts, () => []) };
  });
}

/** A wrapper such as `safely(() => …)` has a tool's answer, and no work of its own. */
const onlyRunsCallback = ({ fn }: Handler, { operations, untraced }: Acts): boolean =>
  operations.length === 0 &&
  untraced.length > 0 &&
  untraced.every((call) =>
    calleesOf(call).every((origin) => isParameterOf(origin, fn.node) && origin.path.length === 0),
  );

function toolsOf<T>(handler: Handler, judge: Judge<T>): (Outline & T)[] {
  const footprint = actsOf(handler);
  const { inMemory } = footprint;
  const variants = variantsOf(handler, footprint.functions);
  const isGuess = handler.framework === undefined && handler.definitions.length === 0 && !handler.spec.changing;
  if (isGuess && onlyRunsCallback(handler, footprint)) return [];
  const shared = {
    declaredAt: placeOf(handler.declaration).start,
    guessedFrom: isGuess ? idOf(handler.fn) : undefined,
    runs: [...new Set(footprint.functions.map(idOf))].filter((id) => id !== idOf(handler.fn)),
  };
  const place = placeOf(handler.declaration);
  if (!variants)
    return [{ name: handler.name, place, ...shared, ...judge(handler, footprint, () => exitsOf(handler)) }];

  const byVariant = <T>(items: readonly T[], refOf: (item: T) => Ref): ((variant: Variant) => T[]) => {
    const runsFor = items.map((item) => variants.at(refOf(item)));
    return (variant) => items.filter((_, at) => runsFor[at]?.includes(variant));
  };
  const operationsOf = byVariant(footprint.operations, ({ call }) => call);
  const untracedOf = byVariant(footprint.untraced, (call) => call);
  let exitsAt: ((variant: Variant) => Exit[]) | undefined;
  // The end of the function is every branch's, but counts only for those whose changes lead to it.
  const exitsFor = (variant: Variant): Exit[] =>
    (exitsAt ??= byVariant(exitsOf(handler), ({ exit }) => exit))(variant).filter(({ changes }) =>
      changes.some(({ call }) => variants.at(call).includes(variant)),
    );
  const judgeOnly = (variant: Variant): T =>
    judge(
      handler,
      {
        operations: operationsOf(variant),
        untraced: untracedOf(variant),
        inMemory: () => inMemory().filter((one) => variants.at(one).includes(variant)),
      },
      () => exitsFor(variant),
    );

  const prefix = variants.picks === "action" && handler.name ? `${handler.name} ` : "";
  const tools = [...variants.labels].map(([name, label]) => ({
    name: prefix + name,
    place: label.frame.file === place.file ? placeOf(label) : place,
    ...shared,
    guessedFrom: isGuess && variants.picks === "tool" ? idOfBranch(idOf(handler.fn), name) : shared.guessedFrom,
    ...judgeOnly(name),
  }));
  // A `default` that acts is one more tool. One that only refuses is not.
  const acts = [...footprint.untraced, ...footprint.operations.filter(isWrite).map(({ call }) => call)];
  const hasOwnActs = acts.map(variants.at).some((run) => run.includes(OTHER) && run.length <= variants.labels.size);
  return hasOwnActs ? [...tools, { name: handler.name, place, ...shared, ...judgeOnly(OTHER) }] : tools;
}

function judge(
  handler: Handler,
  acts: Acts,
  findExits: () => readonly Exit[],
): Pick<Tool, "effects" | "untraced" | "keyed" | "versioned" | "structured"> {
  const [writes, exits, untraced] = [acts.operations.filter(isWrite), findExits(), untracedIn(handler, acts)];
  const isQuestion = ({ call, does, known }: KnownOperation): boolean =>
    does === "create" && known.request !== undefined && statedPurpose(handler, call) === "reads";
  const changes = writes.filter((write) => !isBookkeeping(write) && !isQuestion(write) && !isInferred(write));
  // Many a tool fills a cache. Memory counts only where it is all that a tool has to show, unless that is named for a read.
  const kept = (writes.length + untraced.length === 0 ? (acts.inMemory?.() ?? []) : [])
    .filter((target) => (statedPurpose(handler, target) ?? (isCache(target) ? "reads" : "writes")) === "writes")
    .slice(0, 1);
  const doubt: Verdict[] = untraced.length + kept.length > 0 || writes.some(isInferred) ? ["unknown"] : [];
  const overAll = (verdictOn: typeof keyedVerdict): Verdict =>
    changes.reduce(
      (worst, write) => (worst === "no" ? worst : worstOf([worst, verdictOn(handler, write)])),
      worstOf(doubt),
    );
  const answers: Verdict[] = changes.length > 0 && exits.length === 0 ? ["unknown"] : exits.map(structuredVerdict);
  return {
    effects: distinct([
      ...writes.map((write) => ({
        label: write.label,
        does: write.does as WriteAction,
        consequence: consequenceOf(write, handler),
        isInferred: isInferred(write),
        place: placeOf(write.call),
      })),
      ...kept.map(effectInMemory),
    ]),
    untraced,
    keyed: overAll(keyedVerdict),
    versioned: overAll(versionedVerdict),
    structured: worstOf([...doubt, ...answers]),
  };
}

const isCache = ({ node }: Ref): boolean =>
  BOOKKEEPING.test((accessPath(node)?.names ?? []).flatMap(wordsIn).join(" "));

const effectInMemory = (target: Ref): Tool["effects"][number] => ({
  label: `${accessPath(target.node)?.names.at(-1) ?? "state"} in memory`,
  does: "update",
  consequence: "record",
  isInferred: true,
  place: placeOf(target),
});

export function untracedIn(handler: Handler, { operations, untraced: unseen }: Acts): Call[] {
  const isDoubtful = (operation: KnownOperation): boolean => {
    const { call, does, known } = operation;
    const purpose = statedPurpose(handler, call);
    // That a POST only asks is a guess from its address, which the tool's own name must bear out.
    if (does === "work") return known.request !== undefined && purpose !== "reads";
    return does === "model" && (known.request ? purpose === "writes" : purpose !== "reads" && mayRunTools(operation));
  };
  return distinct([
    ...unseen.map((call) => ({ label: labelOfCall(call), place: placeOfCallee(call) })),
    ...operations.filter(isDoubtful).map(({ label, call }) => ({ label, place: placeOfCallee(call) })),
  ]);
}

const placeOfCallee = (call: Ref<CallNode>): Place => placeOf(refTo(calleeOf(call.node), call));

function distinct<T extends Call>(calls: readonly T[]): T[] {
  return [
    ...new Map(calls.map((call) => [`${call.place.file.path}@${call.place.start} ${call.label}`, call])).values(),
  ];
}
