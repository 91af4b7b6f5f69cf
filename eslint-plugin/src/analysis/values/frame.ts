import type { Place, Project, SourceFile } from "../source.ts";
import { codeOf } from "../syntax/comments.ts";
import { indexOf } from "../syntax/file-index.ts";
import { contains, endOf, startOf, type CallNode, type FunctionNode, type Node } from "../syntax/nodes.ts";

/** One check of one file, with all that it learns about that file's imports. */
export interface World {
  readonly project: Project;
  readonly fileFrames: Map<SourceFile, Frame>;
  /** Whether a function of a file's own frame is a tool, a job or the like. Only their calls are worth a search of the project. */
  isHandler(fn: Ref<FunctionNode>): boolean;
}

/**
 * What the parameters in sight are bound to. A file's own frame binds none, so code that is read in it stands for
 * every call. The frame of a call binds one function's parameters to that call's arguments.
 */
export interface Frame {
  readonly world: World;
  readonly file: SourceFile;
  readonly call?: {
    readonly fn: FunctionNode;
    readonly site: Ref<CallNode>;
    /** The frame in which the function was written. */
    readonly closure: Frame;
    /** `site` does not call the function but is given it, as in `orders.map(refund)`. */
    readonly isPassed: boolean;
  };
  readonly depth: number;
  entered: Map<Node, Frame[]> | undefined;
  /** See `remembered`. On the frame, because WeakMaps of short-lived keys are slow to collect. */
  readonly answers: unknown[];
}

/** An expression together with the frame that gives its names a meaning. */
export interface Ref<T extends Node = Node> {
  readonly node: T;
  readonly frame: Frame;
}

export const refTo = <T extends Node>(node: T, { frame }: { frame: Frame }): Ref<T> => ({ node, frame });

export const sameRef = (a: Ref, b: Ref): boolean => a.node === b.node && a.frame === b.frame;

export const placeOf = ({ node, frame }: Ref): Place => ({ file: frame.file, start: startOf(node), end: endOf(node) });

/** Without its comments. */
export const sourceOf = ({ node, frame }: Ref): string => codeOf(frame.file).slice(startOf(node), endOf(node));

export function fileFrame(world: World, file: SourceFile): Frame {
  let frame = world.fileFrames.get(file);
  if (!frame) {
    indexOf(file);
    world.fileFrames.set(file, (frame = { world, file, depth: 0, entered: undefined, answers: [] }));
  }
  return frame;
}

/** Only there to keep the stack small. */
const MAX_CALL_DEPTH = 64;

/** The frame of `fn` when `site` calls it. Undefined for recursion, and past the depth that is followed. */
export function enter(fn: Ref<FunctionNode>, site: Ref<CallNode>, isPassed = false): Frame | undefined {
  const caller = site.frame;
  const siblings = caller.entered?.get(site.node) ?? [];
  for (const known of siblings) if (known.call?.fn === fn.node && known.call.closure === fn.frame) return known;
  if (caller.depth >= MAX_CALL_DEPTH || isUnderWay(fn, caller)) return undefined;
  const { world, file } = fn.frame;
  const call = { fn: fn.node, site, closure: fn.frame, isPassed };
  const frame: Frame = { world, file, call, depth: caller.depth + 1, entered: undefined, answers: [] };
  (caller.entered ??= new Map()).set(site.node, siblings.concat(frame));
  return frame;
}

/** Whether a call of `fn` from this frame is a recursion. What a wrapper makes at one place is not what it makes at another. */
export function isUnderWay(fn: Ref<FunctionNode>, caller: Frame): boolean {
  for (let { call } = caller; call; { call } = call.site.frame)
    if (call.fn === fn.node && call.closure.call?.site.node === fn.frame.call?.site.node) return true;
  return false;
}

/** The frame itself, then its caller's, and so on. */
export const callersOf = (frame: Frame): Frame[] => [frame, ...(frame.call ? callersOf(frame.call.site.frame) : [])];

/** Whether some function on the way to a frame is passed by name. No argument can be added to its calls. */
export const isBehindPassing = (frame: Frame): boolean => callersOf(frame).some(({ call }) => call?.isPassed);

/** The calls that lead to `ref`, outermost first, ending with `ref` itself. */
export const routeTo = (ref: Ref): Ref[] => [...(ref.frame.call ? routeTo(ref.frame.call.site) : []), ref];

/** The frame that a declaration belongs to, as seen from a use in `frame`. */
export function frameOwning(declaration: Node, frame: Frame): Frame {
  return !frame.call || contains(frame.call.fn, declaration) ? frame : frameOwning(declaration, frame.call.closure);
}

/** A call's frame is asked only a few of the questions. Those are numbered apart, to keep its `answers` short. */
const questionCounts = { ofFiles: 0, ofCalls: 0 };

/** Wraps a question about a node in a frame so that it is answered once. */
export function remembered<N extends Node, T>(compute: (ref: Ref<N>) => T): (ref: Ref<N>) => T {
  const ofFiles = questionCounts.ofFiles++;
  let ofCalls: number | undefined;
  return (ref) => {
    const question = ref.frame.call ? (ofCalls ??= questionCounts.ofCalls++) : ofFiles;
    const inFrame = (ref.frame.answers[question] ??= new Map()) as Map<Node, T>;
    let answer = inFrame.get(ref.node);
    if (answer === undefined && !inFrame.has(ref.node)) inFrame.set(ref.node, (answer = compute(ref)));
    return answer as T;
  };
}

/** Wraps a question about a whole file so that it is answered once. */
export function perFile<T>(question: (frame: Frame) => T): (frame: Frame) => T {
  const ofFiles = questionCounts.ofFiles++;
  let ofCalls: number | undefined;
  return (frame) =>
    (frame.answers[frame.call ? (ofCalls ??= questionCounts.ofCalls++) : ofFiles] ??= question(frame)) as T;
}
