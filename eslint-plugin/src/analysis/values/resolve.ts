import type { TSESTree } from "@typescript-eslint/utils";
import { byName } from "../../catalog/by-name.ts";
import { isRuntimeWrapper } from "../../catalog/index.ts";
import { returnedBy } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  isCall,
  isFunction,
  keyName,
  memberName,
  receiverOf,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { ELEMENT, originalNames, spelledName } from "../syntax/scope.ts";
import { wrapperRunning } from "../syntax/wrappers.ts";
import { followClass, followMember, followThis } from "./classes.ts";
import { followCollection } from "./collections.ts";
import { decoratedMethodsNamedBy } from "./decorators.ts";
import { enter, refTo, remembered, type Ref } from "./frame.ts";
import { followModule } from "./modules.ts";
import { INSTANCE, followEach, isCallStep, isUntraced, memberNamedBy, orElse, stepMatches } from "./origin.ts";
import type { Origin, Path, Search, SearchOptions, Trail } from "./origin.ts";
import { withType } from "./types.ts";
import { followVariable } from "./variables.ts";

// Bounds that keep one question cheap in any code. A search that meets them says "unknown", and nothing is reported.
const MAX_EXPRESSIONS = 200;
const MAX_TRAIL = 150;

/** Everything that `ref`, followed by the steps of `path`, can be. */
export function resolve(ref: Ref, path: Path = [], options: SearchOptions = {}, from?: Trail): Origin[] {
  return new BoundedSearch(options, (from?.length ?? 0) + MAX_TRAIL).follow(ref, path, from);
}

/** A class, as a check makes searches by the hundred thousand, and most end after a step or two. */
class BoundedSearch implements Search {
  readonly byType: Search["byType"];
  readonly inProject: Search["inProject"];
  readonly functionsRunBy: Search["functionsRunBy"];
  readonly until: Search["until"];
  private remaining: number;

  constructor(
    options: SearchOptions,
    private readonly longest: number,
  ) {
    this.byType = options.byType;
    this.inProject = options.inProject;
    this.functionsRunBy = options.functionsRunBy;
    this.until = options.until;
    this.remaining = options.inProject?.limit ?? MAX_EXPRESSIONS;
  }

  inSight(ref: Ref): Origin[] {
    return resolve(ref);
  }

  isSpent(): boolean {
    return this.remaining <= 0;
  }

  follow(ref: Ref, path: Path, previous: Trail | undefined): Origin[] {
    const length = (previous?.length ?? 0) + 1;
    if (this.remaining-- <= 0 || length > this.longest)
      return [{ kind: "opaque", name: "", path: [], trail: previous }];
    const trail = { ref, whole: path.length === 0, previous, length };
    if (this.until?.(ref, path)) return [{ kind: "expression", ref, path, trail }];
    return followExpression(this, ref, path, trail);
  }
}

/** What a call's callee can be. */
export const calleesOf = remembered((call: Ref<CallNode>) =>
  resolve(refTo(calleeOf(call.node), call), [], { byType: true }),
);

/** The expressions that are written as the member `path` of a value, wherever its object was put together. */
export function select(ref: Ref, path: Path): Ref[] {
  return resolve(ref, path, { until: (_, rest) => rest.length === 0 }).flatMap((origin) =>
    origin.kind === "expression" && origin.path.length === 0 ? origin.ref : [],
  );
}

/** The one expression that a value is, where there is no doubt. */
export function soleExpression(ref: Ref, path: Path = []): Ref | undefined {
  const [origin, ...others] = resolve(ref, path).filter(({ kind }) => kind !== "absent");
  return origin?.kind === "expression" && origin.path.length === 0 && others.length === 0 ? origin.ref : undefined;
}

export function constantString(ref: Ref | undefined, path: Path = []): string | undefined {
  return ref && stringOf(soleExpression(ref, path)?.node);
}

function followExpression(search: Search, ref: Ref, path: Path, trail: Trail): Origin[] {
  const node = unwrap(ref.node);
  if (node.type === "Identifier") return followVariable(search, refTo(node, ref), path, trail);
  const next = (inner: Node, steps = path): Origin[] => search.follow(refTo(inner, ref), steps, trail);
  switch (node.type) {
    case "Literal":
      break;
    case "MemberExpression": {
      const name = memberName(node);
      if (name !== undefined) return next(node.object, [name, ...path]);
      const key = next(node.property, []);
      const methods = search.inProject ? decoratedMethodsNamedBy(key) : [];
      return methods.length > 0
        ? followEach(search, methods, (method) => search.follow(method, path, trail))
        : next(node.object, [memberNamedBy(key), ...path]);
    }
    case "ThisExpression":
    case "Super":
      return followThis(search, refTo(node, ref), path, trail);
    case "CallExpression":
    case "NewExpression":
    case "TaggedTemplateExpression":
      return followCall(search, refTo(node, ref), path, trail);
    case "ImportExpression":
      return followModule(search, ref.frame, stringOf(node.source) ?? "", path, trail);
    case "LogicalExpression":
      return node.operator === "&&"
        ? next(node.right)
        : orElse(next(node.left), () => next(node.right), node.operator === "??");
    case "ConditionalExpression":
      return [...next(node.consequent), ...next(node.alternate)];
    case "AssignmentExpression":
      return next(node.right);
    case "ClassDeclaration":
    case "ClassExpression":
      return followClass(search, refTo(node, ref), path, trail);
    case "ObjectExpression":
      if (path.length > 0) return followObject(search, refTo(node, ref), path, trail);
      break;
    case "ArrayExpression":
      if (typeof path[0] === "string" && /^(\d+|\[\])$/.test(path[0])) return followArray(search, node, path, next);
      break;
  }
  if (isFunction(node) && path.length > 0) return followFunction(search, refTo(node, ref), path, trail);
  return [{ kind: "expression", ref: refTo(node, ref), path, trail }];
}

function followObject(search: Search, object: Ref<TSESTree.ObjectExpression>, path: Path, trail: Trail): Origin[] {
  const step = path[0];
  const found: Origin[] = [];
  const { properties } = object.node;
  for (let at = properties.length - 1; at >= 0; at--) {
    const property = properties[at] as TSESTree.ObjectLiteralElement;
    // In a table of thousands, one unknown stands for all that lie past the search's bound.
    if (search.isSpent() && isUntraced(found.at(-1))) return found;
    if (property.type === "SpreadElement") {
      const spread = search.follow(refTo(property.argument, object), path, trail);
      const members = spread.filter((origin) => origin.kind !== "absent" && !isLiteral(origin, path));
      found.push(...members);
      // A member that the spread surely has hides those written before it.
      const isSure = (origin: Origin): boolean => origin.kind === "expression" && origin.path.length === 0;
      const hides = step !== ELEMENT && members.length > 0 && members.length === spread.length;
      if (hides && members.every(isSure)) return found;
      continue;
    }
    const name = keyName(property) ?? spelledName(object.frame.file, property.key);
    if (step !== ELEMENT && !stepMatches(step, name)) continue;
    found.push(...followMember(search, refTo(property, object), path.slice(1), trail));
    if (step !== ELEMENT) return found;
  }
  if (found.length > 0) return found;
  // Not a member of the literal, so one that every object has, or none.
  return [
    path.slice(1).some(isCallStep) ? { kind: "expression", ref: object, path, trail } : { kind: "absent", path, trail },
  ];
}

const isLiteral = (origin: Origin, path: Path): boolean =>
  origin.kind === "expression" && origin.ref.node.type === "Literal" && origin.path.length === path.length;

function followArray(
  search: Search,
  array: TSESTree.ArrayExpression,
  path: Path,
  next: (node: Node, steps: Path) => Origin[],
): Origin[] {
  const [step, ...rest] = path;
  const isExact = step !== ELEMENT && !array.elements.some((element) => element?.type === "SpreadElement");
  return followEach(search, isExact ? [array.elements[Number(step)]] : array.elements, (element) => {
    if (element?.type === "SpreadElement") return next(element.argument, [ELEMENT, ...rest]);
    return element ? next(element, rest) : [];
  });
}

function followFunction(search: Search, fn: Ref<FunctionNode>, path: Path, trail: Trail): Origin[] {
  const [step, rest] = [path[0], path.slice(1)];
  // `ReturnType<typeof f>` stands for the result of any call.
  // A wrapper's callback is a part of the function that it is written in.
  const isInPlace = step === INSTANCE || (isCallStep(step) && fn.node.params.length === 0 && wrapperRunning(fn.node));
  const frame = isInPlace ? fn.frame : isCallStep(step) ? enter(fn, step) : undefined;
  if (!frame) return [{ kind: "opaque", name: "", path, trail }];
  const origins = followEach(search, returnedBy(frame.file, fn.node), (node) =>
    search.follow({ node, frame }, rest, trail),
  );
  if (origins.length === 0) return [{ kind: "absent", path: rest, trail }];
  return withType(search, origins, fn, fn.node.returnType?.typeAnnotation, rest, trail);
}

/** Functions that give back their first argument, or a copy that holds the same. */
const INTEROP = /^_*(importDefault|importStar|toESM|toCommonJS|interopRequire(Default|Wildcard))\d*$/;
const IDENTITIES =
  /^(Object\.freeze|Promise\.(resolve|all)|structuredClone|Headers|Array\.from|(util\.)?promisify|guardTools)$/;
const RETURNS_CALLBACK_RESULT = /(^|\.)(step\.(run|do)|pRetry|retry)$/;
const MAY_PASS_THROUGH =
  /^_|[rR]equire|[pP]arse|[rR]etry|^guardTools$|^(freeze|resolve|all|structuredClone|Headers|from|promisify|assign|bind|then|run|do|observe)$/;
const mayPassThrough = byName((name) => MAY_PASS_THROUGH.test(name) || isRuntimeWrapper(name));
const NOT_A_SCHEMA = /^(JSON|JSON5|Date|path|url|URL|qs|querystring|yaml|YAML)$/;

function followCall(search: Search, call: Ref<CallNode>, path: Path, trail: Trail): Origin[] {
  const next = (node: Node, steps = path): Origin[] => search.follow(refTo(node, call), steps, trail);
  const name = calleeName(call.node) ?? "";
  const values = argumentsOf(call.node);
  const first = values[0];
  const elements = search.inProject && followCollection(search, call, path, trail);
  if (elements) return elements;
  // A client that is made on first use: `new Proxy({} as Stripe, { get: … })`.
  if (name === "Proxy" && first?.type === "TSAsExpression" && search.byType)
    return withType(search, next(calleeOf(call.node), [call, ...path]), call, first.typeAnnotation, path, trail);
  if (first && mayPassThrough(name)) {
    const receiver = receiverOf(call.node);
    const dotted = originalNames(call.frame.file, calleeOf(call.node)).join(".");
    const specifier = /^_*require$/.test(dotted) ? stringOf(first) : undefined;
    if (specifier !== undefined) return followModule(search, call.frame, specifier, path, trail);
    if (INTEROP.test(name) || IDENTITIES.test(dotted)) return next(first);
    if (dotted === "Object.assign")
      return values.flatMap((one) =>
        one.type === "SpreadElement" ? next(one.argument, [ELEMENT, ...path]) : next(one),
      );
    if (name === "__classPrivateFieldGet" && values[1]?.type === "Identifier")
      return next(first, [values[1].name, ...path]);
    const isSchemaCheck = receiver && !NOT_A_SCHEMA.test(accessPath(receiver)?.names.at(-1) ?? "");
    if (isSchemaCheck && /^parse(Async)?$/.test(name)) return next(first);
    if (isSchemaCheck && /^safeParse(Async)?$/.test(name) && path[0] === "data") return next(first, path.slice(1));
    if (receiver && name === "bind" && values.length === 1 && !isCall(receiver)) return next(receiver);
    const callback = values.find(isFunction);
    if (
      callback &&
      (RETURNS_CALLBACK_RESULT.test(dotted) || isRuntimeWrapper(name) || (name === "then" && values.length === 1))
    )
      return returnedBy(call.frame.file, callback).flatMap((node) => next(node));
    if (callback && name === "observe" && path[0] === "value") {
      return returnedBy(call.frame.file, callback).flatMap((node) => next(node, path.slice(1)));
    }
  }
  const known = search.functionsRunBy?.(call) ?? [];
  if (known.length > 0) return known.flatMap((fn) => search.follow(fn, [call, ...path], trail));
  return next(calleeOf(call.node), [call, ...path]);
}
