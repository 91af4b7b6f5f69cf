import type { TSESTree } from "@typescript-eslint/utils";
import { stringOf, type CallNode, type FunctionNode, type Node } from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import type { Ref } from "./frame.ts";

/** Something done to a value: taking a member (by name, or any whose name matches), or calling it. */
export type Step = string | RegExp | Ref<CallNode>;
export type Path = readonly Step[];

/** The step that makes an instance of a class where the `new` is not in sight. */
export const INSTANCE = "<instance>";

/** The expressions that a search passed, newest first. */
export interface Trail {
  readonly ref: Ref;
  /** Whether `ref` is the value that was asked about, and not an object or function that it comes out of. */
  readonly whole: boolean;
  readonly previous: Trail | undefined;
  readonly length: number;
}

export type Root =
  | { readonly kind: "expression"; readonly ref: Ref }
  | { readonly kind: "package" | "global" | "opaque"; readonly name: string }
  | { readonly kind: "parameter"; readonly name: string; readonly fn: Ref<FunctionNode>; readonly index: number }
  | { readonly kind: "absent" };

/** Where a value comes from: a root that cannot be followed further, and the steps that lead from it to the value. */
export type Origin = Root & { readonly path: Path; readonly trail: Trail | undefined };

export interface SearchOptions {
  /** Also go by written types and by what callbacks are given. That tells what kind of thing a value is, not which. */
  readonly byType?: boolean;
  /** Also goes up to callers, and into collections. That tells what a value may be somewhere in the project. */
  readonly inProject?: ProjectSearch;
  /** The functions that a call runs, where more is known of that than its callee shows. */
  readonly functionsRunBy?: (call: Ref<CallNode>) => readonly Ref<FunctionNode>[];
  /** Ends the search at an expression, which becomes the origin. */
  readonly until?: (ref: Ref, path: Path) => boolean;
}

/** Where a function is run: by a call, or by the language, as a decorator. */
export type CallSite = Ref<CallNode> | Ref<TSESTree.Decorator>;

export const isByCall = (site: CallSite): site is Ref<CallNode> => site.node.type !== "Decorator";

export interface ProjectSearch {
  /** How many expressions it may look at. */
  readonly limit: number;
  callSitesOf(fn: Ref<FunctionNode>): readonly CallSite[];
  callsGiven(fn: Ref<FunctionNode>): readonly Ref<CallNode>[];
  /** Is told of each type whose member is the value in question, with its declaration if it is an interface. */
  noteType(name: string, at: Ref, declaration?: Ref): void;
}

/** A search in progress. The modules that handle one kind of syntax hand the rest back through `follow`. */
export interface Search extends SearchOptions {
  follow(ref: Ref, path: Path, trail: Trail | undefined): Origin[];
  /** What a value is, in a search of its own that asks neither types nor callers. */
  inSight(ref: Ref): Origin[];
  /** Whether it has met its bound. All that is followed from then on is unknown. */
  isSpent(): boolean;
}

/** Follows each of some alternatives. However many are left at the search's bound, one unknown stands for them all. */
export function followEach<T>(search: Search, all: readonly T[], follow: (one: T) => readonly Origin[]): Origin[] {
  const found: Origin[] = [];
  for (const one of all) {
    const wasSpent = search.isSpent();
    const origins = follow(one);
    found.push(...origins);
    if (wasSpent && origins.length > 0) break;
  }
  return found;
}

/** The search lost its way, as at its bound, so the value could be anything. */
export const isUntraced = (origin: Origin | undefined): boolean => origin?.kind === "opaque" && origin.name === "";

export const isParameterOf = (origin: Origin, fn: Node): boolean =>
  origin.kind === "parameter" && origin.fn.node === fn;

export const isCallStep = (step: Step | undefined): step is Ref<CallNode> =>
  typeof step === "object" && !(step instanceof RegExp);

export const stepMatches = (step: Step | undefined, name: string | undefined): boolean =>
  name !== undefined && (step instanceof RegExp ? step.test(name) : step === name);

/** The member that a computed key stands for, given its origins: any, unless it is one string. */
export function memberNamedBy(key: readonly Origin[]): string {
  const origin = key.length === 1 ? key[0] : undefined;
  return (origin?.kind === "expression" && origin.path.length === 0 ? stringOf(origin.ref.node) : undefined) ?? ELEMENT;
}

export const namesIn = (path: Path): string[] => path.filter((step) => typeof step === "string");

export const callsIn = (path: Path): Ref<CallNode>[] => path.filter(isCallStep);

/** The trail in the order in which it was walked: from the question to the answer. */
export function stopsOn(trail: Trail | undefined, after?: Trail): Trail[] {
  const stops: Trail[] = [];
  for (let at = trail; at && at !== after; at = at.previous) stops.push(at);
  return stops.reverse();
}

export function passes(trail: Trail | undefined, test: (ref: Ref) => boolean): boolean {
  for (let at = trail; at; at = at.previous) if (test(at.ref)) return true;
  return false;
}

/** Whether the value is surely there, so that a fallback after it is never used. */
function isDefinedOrigin(origin: Origin): boolean {
  if (origin.kind === "package") return /^(surefoot-runtime|crypto|uuid)$/.test(origin.name);
  if (origin.kind !== "expression") return false;
  const { node } = origin.ref;
  if (node.type === "Literal") return Boolean(node.value);
  if (origin.path.length > 0) return namesIn(origin.path).at(-1) === "join";
  if (node.type === "BinaryExpression") return node.operator === "+";
  return /^(TemplateLiteral|(Object|Array|Function|ArrowFunction)Expression)$/.test(node.type);
}

/** `0`, `false` and `""` give way to the other side of `||`, but not of `??`, nor to a default. */
const isFalsyButGiven = (origin: Origin): boolean =>
  origin.kind === "expression" &&
  origin.path.length === 0 &&
  origin.ref.node.type === "Literal" &&
  origin.ref.node.value !== null;

/** The value of `first ?? fallback`, or with `takesFalsy` false, of `first || fallback`. */
export function orElse(first: readonly Origin[], fallback: () => Origin[], takesFalsy = true): Origin[] {
  const present = first.filter((origin) => origin.kind !== "absent");
  const isGiven = (origin: Origin): boolean => isDefinedOrigin(origin) || (takesFalsy && isFalsyButGiven(origin));
  return first.length > 0 && first.every(isGiven) ? present : [...present, ...fallback()];
}
