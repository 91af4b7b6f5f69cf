import { attached } from "../attached.ts";
import type { Binding } from "../syntax/file-index.ts";
import { TAKES_EACH_ELEMENT } from "../syntax/given.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  calleeOf,
  isCall,
  isFunction,
  keyName,
  receiverOf,
  stringOf,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Identifier, Node } from "../syntax/nodes.ts";
import { ELEMENT, bindingOf, placeInPattern, referencesTo, writesTo } from "../syntax/scope.ts";
import { followDecorated } from "./decorators.ts";
import { enter, frameOwning, refTo, type Frame, type Ref } from "./frame.ts";
import { followModule } from "./modules.ts";
import { callsIn, followEach, isByCall, isCallStep, memberNamedBy, orElse, passes, stepMatches } from "./origin.ts";
import type { Origin, Path, Search, Step, Trail } from "./origin.ts";
import { withType } from "./types.ts";

export function followVariable(search: Search, ref: Ref<Identifier>, path: Path, trail: Trail): Origin[] {
  const { name } = ref.node;
  const binding = bindingOf(ref.frame.file, ref.node);
  if (binding) return followBinding(search, binding, frameOwning(binding.id, ref.frame), path, trail);
  if (name === "undefined") return [{ kind: "absent", path, trail }];
  if (typeof path[0] === "string" && /^(globalThis|window|global|self)$/.test(name)) {
    return [{ kind: "global", name: path[0], path: path.slice(1), trail }];
  }
  if (name === "exports") return followModule(search, ref.frame, ref.frame.file, path, trail);
  return [{ kind: "global", name, path, trail }];
}

const valuesWrittenTo = attached<Binding, Set<Node>>(() => new Set());

function followBinding(search: Search, binding: Binding, frame: Frame, path: Path, trail: Trail): Origin[] {
  const { declaration } = binding;
  if (binding.kind === "function" || binding.kind === "class") {
    // A function declaration's own name lies inside it, but it was written in the frame around it.
    const outside = frame.call?.fn === declaration ? frame.call.closure : frame;
    return search.follow({ node: declaration, frame: outside }, path, trail);
  }
  if (binding.kind === "import") return followImport(search, { node: declaration, frame }, path, trail);

  const declared = followDeclaration(search, binding, frame, path, trail);
  const writes = writesTo(frame.file, binding);
  if (writes.length === 0 && declared.length > 0) return declared;
  // In `text = text.trim()`, the other assignments are being followed already. Again from each, they would multiply.
  const values = valuesWrittenTo(binding);
  if (values.size === 0) for (const { value, target } of writes) if (target.length === 0) values.add(value);
  const isUnderWay = passes(trail, (ref) => ref.frame === frame && values.has(ref.node));
  const written = followEach(search, writes, ({ target, value, taken, node }) => {
    if (isUnderWay && target.length === 0) return [];
    const isAny = (name: string, at: number): boolean =>
      !!search.inProject && typeof path[at] === "string" && (name === ELEMENT || path[at] === ELEMENT);
    const applies = target.every((name, at) => stepMatches(path[at], name) || isAny(name, at));
    const isCircular = applies && passes(trail, (ref) => ref.node === value && ref.frame === frame);
    if (!applies || isCircular) return [];
    const rest = [...taken, ...path.slice(target.length)];
    return target.at(-1) === ELEMENT
      ? followEntry(search, { node, frame }, value, path[target.length - 1], rest, trail)
      : search.follow({ node: value, frame }, rest, trail);
  });
  const origins = [...declared, ...written];
  return origins.length > 0 ? origins : [{ kind: "opaque", name: binding.id.name, path, trail }];
}

/**
 * The value that `table[key] = value` or `map.set(key, value)` puts under the name `wanted`. Where the key is a parameter,
 * as in a bus's `on(topic, handler)`, only the callers that give that name count.
 */
export function followEntry(
  search: Search,
  write: Ref,
  value: Node,
  wanted: Step | undefined,
  path: Path,
  trail: Trail,
): Origin[] {
  const key =
    search.inProject && typeof wanted === "string" && wanted !== ELEMENT ? keyWrittenBy(write.node) : undefined;
  const root = key && accessPath(key)?.root;
  const binding = root?.type === "Identifier" ? bindingOf(write.frame.file, root) : undefined;
  const fn =
    binding?.kind === "parameter" && isFunction(binding.declaration) ? refTo(binding.declaration, write) : undefined;
  const sites = fn && write.frame.call?.fn !== fn.node ? search.inProject?.callSitesOf(fn).filter(isByCall) : undefined;
  if (!key || !fn || !sites?.length) return search.follow(refTo(value, write), path, trail);
  return followEach(search, sites, (site) => {
    const frame = enter(fn, site);
    const name = frame && memberNamedBy(search.inSight({ node: key, frame }));
    const fits = frame && (name === wanted || name === ELEMENT) && !isOnOtherInstance(search, site, trail);
    return fits ? search.follow({ node: value, frame }, path, trail) : [];
  });
}

function keyWrittenBy(write: Node): Node | undefined {
  if (isCall(write))
    return argumentsOf(write).length === 2 && calleeName(write) === "set" ? argumentsOf(write)[0] : undefined;
  return write.type === "AssignmentExpression" && write.left.type === "MemberExpression"
    ? write.left.property
    : undefined;
}

function followDeclaration(search: Search, binding: Binding, frame: Frame, path: Path, trail: Trail): Origin[] {
  const { declaration, id } = binding;
  const place = (binding.place ??= placeInPattern(id));
  const full = place.path.length === 0 ? path : [...place.path, ...path];
  if (declaration.type === "TSDeclareFunction" && isCallStep(path[0])) {
    const unseen: Origin = { kind: "opaque", name: id.name, path, trail };
    const type = declaration.returnType?.typeAnnotation;
    return withType(search, [unseen], { node: declaration, frame }, type, path.slice(1), trail);
  }
  let origins: Origin[] = [];
  if (isFunction(declaration)) {
    const index = (declaration.params as Node[]).indexOf(place.pattern);
    origins = followParameter(search, { node: declaration, frame }, index, id.name, full, trail);
  } else if (declaration.type === "VariableDeclarator") {
    const loop = declaration.parent.parent;
    if (declaration.init) origins = search.follow({ node: declaration.init, frame }, full, trail);
    else if (loop.type === "ForOfStatement")
      origins = search.follow({ node: loop.right, frame }, [ELEMENT, ...full], trail);
  }
  for (const fallback of place.defaults) {
    origins = orElse(origins, () => search.follow({ node: fallback.value, frame }, [...fallback.path, ...path], trail));
  }
  return withType(search, origins, { node: declaration, frame }, annotationOf(place.pattern), full, trail);
}

/** The type written on a parameter or a declared name. */
export function annotationOf(pattern: Node): Node | undefined {
  if (pattern.type === "TSParameterProperty") return annotationOf(pattern.parameter);
  if (pattern.type === "AssignmentPattern") return annotationOf(pattern.left);
  const isTyped = pattern.type === "Identifier" || pattern.type === "ObjectPattern" || pattern.type === "ArrayPattern";
  return isTyped ? pattern.typeAnnotation?.typeAnnotation : undefined;
}

function followParameter(
  search: Search,
  fn: Ref<FunctionNode>,
  index: number,
  name: string,
  path: Path,
  trail: Trail,
): Origin[] {
  const { call } = fn.frame;
  if (call?.fn === fn.node) {
    if (!call.isPassed) return followArgument(search, call.site, fn.node, index, path, trail);
    return followHanded(search, call.site, index, path, trail) ?? [{ kind: "opaque", name, path, trail }];
  }

  const outerCall = callTaking(fn.node);
  const handed = outerCall && followHanded(search, refTo(outerCall, fn), index, path, trail);
  if (handed) return handed;
  const unbound: Origin = { kind: "parameter", name, fn, index, path, trail };
  const passed = followEach(search, search.inProject?.callSitesOf(fn) ?? [], (site) => {
    if (!isByCall(site)) return followDecorated(search, site, index, path, trail);
    const isCircular = passes(trail, ({ node }) => node === argumentsOf(site.node)[index]);
    return isCircular || isOnOtherInstance(search, site, trail)
      ? []
      : followArgument(search, site, fn.node, index, path, trail);
  });
  const given = search.inProject?.callsGiven(fn) ?? [];
  return [
    unbound,
    ...passed,
    ...followEach(search, given, (site) => followHanded(search, site, index, path, trail) ?? []),
    ...(search.byType ? followCallbackArgument(search, fn, index, path, trail) : []),
  ];
}

/** What `promise.then(…)`, `list.map(…)` or `guardToolCall` hands to its callback. Undefined for any other call. */
function followHanded(
  search: Search,
  call: Ref<CallNode>,
  index: number,
  path: Path,
  trail: Trail,
): Origin[] | undefined {
  const [method = "", receiver] = [calleeName(call.node), receiverOf(call.node)];
  const [options] = method === "guardToolCall" && index === 0 ? argumentsOf(call.node) : [];
  if (options) return search.follow(refTo(options, call), ["input", ...path], trail);
  const isHanded =
    index === 0 ? method === "then" || TAKES_EACH_ELEMENT.test(method) : index === 1 && /^reduce(Right)?$/.test(method);
  if (!receiver || !isHanded) return undefined;
  return search.follow(refTo(receiver, call), method === "then" ? path : [ELEMENT, ...path], trail);
}

/** What is put into one registry does not come out of another of its class. */
function isOnOtherInstance(search: Search, site: Ref<CallNode>, trail: Trail): boolean {
  const receiver = receiverOf(site.node);
  const origins = receiver ? search.follow(refTo(receiver, site), [], trail) : [];
  const made = origins.flatMap(({ path }) => callsIn(path).filter(({ node }) => node.type === "NewExpression"));
  const isOfClass = ({ node }: Ref): boolean =>
    node.type === "NewExpression" && made.some((one) => calleeName(one.node) === calleeName(node));
  return passes(trail, isOfClass) && !passes(trail, ({ node }) => made.some((one) => one.node === node));
}

function followArgument(
  search: Search,
  site: Ref<CallNode>,
  fn: FunctionNode,
  index: number,
  path: Path,
  trail: Trail,
): Origin[] {
  const isRest = fn.params[index]?.type === "RestElement";
  // `(...args) => other(...args)` keeps each argument's place.
  if (isRest && typeof path[0] === "string" && /^\d+$/.test(path[0]))
    return followPlace(search, site, index + Number(path[0]), path.slice(1), trail);
  return followPlace(search, site, index, path, trail, isRest);
}

function followPlace(
  search: Search,
  site: Ref<CallNode>,
  index: number,
  path: Path,
  trail: Trail,
  isRest = false,
): Origin[] {
  const values = argumentsOf(site.node);
  const spreadAt = values.findIndex((value, at) => at <= index && value.type === "SpreadElement");
  const spread = values[spreadAt];
  const list = spread?.type === "SpreadElement" && spreadAt === values.length - 1 ? spread.argument : undefined;
  if (!isRest && list?.type === "Identifier" && bindingOf(site.frame.file, list)?.id.parent.type === "RestElement")
    return search.follow(refTo(list, site), [String(index - spreadAt), ...path], trail);
  if (isRest || spread) {
    return values.slice(Math.min(index, values.length - 1)).flatMap((value) => {
      const inner = value.type === "SpreadElement" ? value.argument : value;
      return search.follow(refTo(inner, site), [ELEMENT], trail);
    });
  }
  const value = values[index];
  return value ? search.follow(refTo(value, site), path, trail) : [{ kind: "absent", path, trail }];
}

const LENDS_A_CLIENT = /^(\$?transaction|runTransaction|begin|tx|execute|withSession)$/;

/** What a callback is given, such as the `tx` of `db.transaction((tx) => …)`. */
function followCallbackArgument(
  search: Search,
  fn: Ref<FunctionNode>,
  index: number,
  path: Path,
  trail: Trail,
): Origin[] {
  const outerCall = callTaking(fn.node);
  if (!outerCall) return [];
  const [site, receiver] = [refTo(outerCall, fn), receiverOf(outerCall)];
  if (receiver && LENDS_A_CLIENT.test(calleeName(outerCall) ?? ""))
    return search.follow(refTo(receiver, fn), path, trail);
  // A search of the project has been to the callback's callers already.
  if (search.inProject) return [];

  return search.follow(refTo(calleeOf(outerCall), fn), [], trail).flatMap((callee) => {
    if (callee.kind !== "expression" || !isFunction(callee.ref.node)) return [];
    const frame = enter(refTo(callee.ref.node, callee.ref), site);
    const parameter = callee.ref.node.params[argumentsOf(outerCall).indexOf(withWrappers(fn.node))];
    const binding = frame && parameter?.type === "Identifier" ? bindingOf(frame.file, parameter) : undefined;
    if (!frame || !binding) return [];
    return referencesTo(frame.file, binding).flatMap((reference) => {
      const call = callOn(reference);
      const node = call && argumentsOf(call)[index];
      return node ? search.follow({ node, frame }, path, trail) : [];
    });
  });
}

function followImport(search: Search, { node, frame }: Ref, path: Path, trail: Trail): Origin[] {
  if (node.type === "TSImportEqualsDeclaration" && node.moduleReference.type === "TSExternalModuleReference") {
    return followModule(search, frame, stringOf(node.moduleReference.expression) ?? "", path, trail);
  }
  if (node.parent?.type !== "ImportDeclaration") return [];
  const name = node.type === "ImportSpecifier" ? keyName({ key: node.imported, computed: false }) : "default";
  const steps = node.type === "ImportNamespaceSpecifier" || name === undefined ? path : [name, ...path];
  return followModule(search, frame, node.parent.source.value, steps, trail);
}
