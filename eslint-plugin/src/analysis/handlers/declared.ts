import { SDKS } from "../../catalog/all.ts";
import { sdksOfPackage } from "../../catalog/index.ts";
import { byName } from "../../catalog/by-name.ts";
import type { HandlerSpec, Sdk } from "../../catalog/types.ts";
import { HOLDS_DEFINITION, ONLY_MAKES } from "../heuristics/tools.ts";
import { apiCallsAt, valuesIn, type ApiCall } from "../operations/api.ts";
import { isReturned } from "../syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  closest,
  declaredName,
  functionAround,
  isClass,
  isFunction,
  keyName,
  propertyNamed,
  receiverOf,
  unwrap,
  withoutCasts,
} from "../syntax/nodes.ts";
import type { CallNode, ClassNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { ELEMENT, bindingOf, originalNames } from "../syntax/scope.ts";
import { refTo, remembered, sameRef, type Ref } from "../values/frame.ts";
import { importedPackage } from "../values/modules.ts";
import { INSTANCE } from "../values/origin.ts";
import { constantString, resolve, soleExpression } from "../values/resolve.ts";
import type { Handler } from "./handler.ts";

// Handlers that a call of a catalogued SDK registers.

export const SPECS = SDKS.flatMap((sdk) => (sdk.handlers ?? []).map((spec) => ({ sdk, spec })));
const DISTINCTIVE = SPECS.filter(({ spec }) => spec.distinctive);

/** The function that an expression stands for. Around a wrapper, as in `withErrors(async () => …)`, the inner one. */
export function handlerFunction(ref: Ref): Ref<FunctionNode> | undefined {
  const until = ({ node }: Ref, path: readonly unknown[]): boolean =>
    path.length === 0 && wrappedFunction(refTo(node, ref)) !== undefined;
  const [first, ...others] = resolve(ref, [], { until }).flatMap((origin) => {
    if (origin.kind !== "expression" || origin.path.length > 0) return [];
    const node = wrappedFunction(origin.ref) ?? origin.ref.node;
    return isFunction(node) ? refTo(node, origin.ref) : [];
  });
  // A loop that registers a table of tools is none of them. Each is recognised where it is declared.
  return first && others.every((other) => sameRef(other, first)) ? first : undefined;
}

function wrappedFunction(ref: Ref): FunctionNode | undefined {
  const call = unwrap(ref.node);
  if (call.type !== "CallExpression") return undefined;
  const inner = call.arguments.map((node) => (isFunction(node) ? node : wrappedFunction(refTo(node, ref))));
  return inner.find((fn) => fn && !onlyGivesText(fn));
}

/** `(input) => "/cards/" + input.id` tells a factory where to send, and is not what it wraps. */
const onlyGivesText = ({ async, body }: FunctionNode): boolean =>
  !async && (body.type === "TemplateLiteral" || body.type === "Literal" || body.type === "BinaryExpression");

/** A word with a capital may end a longer name. */
const lastWordsOf = ({ source }: RegExp): string[] =>
  (source.match(/[A-Za-z]{2,}/g) ?? []).map((word) => (/^[a-z]/.test(word) ? `^${word}$` : `${word}$`));

/** The names of the methods that register a handler, and the member of the first argument that then holds it. */
const REGISTERING = SPECS.flatMap(({ spec: { call, at = "" } }) =>
  call ? { word: new RegExp(lastWordsOf(call).join("|") || "^default$"), member: /^0\.(\w+)/.exec(at)?.[1] } : [],
);
const REGISTERING_WORD = new RegExp(REGISTERING.map(({ word }) => word.source).join("|"));
const registeringBy = byName((name) =>
  REGISTERING_WORD.test(name) ? REGISTERING.filter(({ word }) => word.test(name)) : [],
);

function isRegisteringMethod(call: CallNode): boolean {
  const [name, [first]] = [calleeName(call) ?? "", argumentsOf(call)];
  const lacks = (member: string): boolean =>
    first?.type === "ObjectExpression" &&
    first.properties.every((entry) => entry.type === "Property" && keyName(entry) !== member);
  return registeringBy(name).some(({ member }) => !(member && lacks(member)));
}

const REGISTERING_NAME = new RegExp(SPECS.flatMap(({ spec }) => spec.call?.source ?? []).join("|"));
const isRegisteringName = byName((name) => REGISTERING_NAME.test(name));
const HANDLER_KEY = new RegExp(
  `^(${SPECS.flatMap(({ spec }) => /\.(\w+)$/.exec(spec.at ?? "")?.[1] ?? []).join("|")})$`,
);

/** Whether an argument could be, or hold, a function that the analysis can find. Most are plainly data. */
function mayHoldFunction(value: Ref, depth = 0): boolean {
  const node = withoutCasts(value.node);
  const inner = (next: Node): boolean => depth > MAX_LOOK_AHEAD || mayHoldFunction(refTo(next, value), depth + 1);
  if (node.type === "ObjectExpression") {
    return node.properties.some((entry) =>
      entry.type === "SpreadElement"
        ? inner(entry.argument)
        : HANDLER_KEY.test(keyName(entry) ?? "") && inner(entry.value),
    );
  }
  if (PLAIN_DATA.test(node.type)) return false;
  const root = accessPath(node)?.root;
  if (root?.type !== "Identifier") return true;
  const binding = bindingOf(value.frame.file, root);
  if (!binding || binding.kind === "parameter") return binding !== undefined && value.frame.call !== undefined;
  const { declaration } = binding;
  const init = binding.kind === "const" && declaration.type === "VariableDeclarator" ? declaration.init : null;
  // A member of an object can have any name.
  return (
    !init || (init.type === "ObjectExpression" && (root !== node || binding.id.parent !== declaration)) || inner(init)
  );
}

const MAX_LOOK_AHEAD = 3;
const PLAIN_DATA = /^((Template)?Literal|(Binary|Unary)Expression|JSX\w+)$/;

/** A quick test, which spares following each call in a file to its origin. */
const mayRegister = (call: Ref<CallNode>): boolean =>
  hasRegisteringName(call) &&
  (receiverOf(call.node)?.type === "ThisExpression" ||
    argumentsOf(call.node).some((value) => mayHoldFunction(refTo(value, call))));

export function hasRegisteringName({ node, frame }: Ref<CallNode>): boolean {
  const callee = unwrap(calleeOf(node));
  if (callee.type !== "Identifier") return isRegisteringMethod(node);
  if (isRegisteringName(callee.name)) return true;
  // An import can go by any name, but one that is picked by name still shows its own.
  const declaration = bindingOf(frame.file, callee)?.declaration;
  if (declaration?.type === "VariableDeclarator")
    return !isFunction(declaration.init) && declaration.id.type !== "ArrayPattern";
  if (declaration?.parent?.type !== "ImportDeclaration") return false;
  const own = declaration.type === "ImportSpecifier" ? originalNames(frame.file, callee)[0] : "default";
  if (own !== "default" && (own === callee.name || !isRegisteringName(own ?? ""))) return false;
  return sdksOfPackage(importedPackage(frame, declaration.parent.source.value)).some((sdk) => sdk.handlers);
}

export const handlerRegisteredBy = (call: Ref<CallNode>): Handler | undefined =>
  mayRegister(call) ? registrationAt(call) : undefined;

/** A call that the catalog knows to register a handler, whether or not its function is in sight. */
export interface Registration {
  readonly api: ApiCall;
  readonly sdk: Sdk;
  readonly spec: HandlerSpec;
}

export const registrationsAt = (call: Ref<CallNode>): Registration[] => candidatesAt(call).filter(hasWantedName);

/** A call that registers a tool for one kind of request, and is given another kind, such as that for a prompt. */
export const registersOtherRequest = (call: Ref<CallNode>): boolean =>
  hasRegisteringName(call) && candidatesAt(call).some((one) => !!one.spec.onlyNamed && !hasWantedName(one));

const candidatesAt = (call: Ref<CallNode>): Registration[] =>
  apiCallsAt(call).flatMap((api) => {
    const matches = (spec: HandlerSpec): boolean => spec.call?.test(api.dotted) === true;
    const own = api.sdks.flatMap((sdk) => sdk.handlers?.filter(matches).map((spec) => ({ sdk, spec })) ?? []);
    return own.concat(DISTINCTIVE.filter(({ spec }) => matches(spec))).map(({ sdk, spec }) => ({ api, sdk, spec }));
  });

function hasWantedName({ api, spec }: Registration): boolean {
  if (spec.onlyIn && !spec.onlyIn.test(api.call.frame.file.path)) return false;
  const [value] = spec.onlyNamed ? valuesIn(api, spec.name) : [];
  const name = constantString(value) ?? (value && originalNames(value.frame.file, value.node).at(-1));
  return spec.onlyNamed?.test(name ?? "") !== false;
}

const registrationAt = remembered((call: Ref<CallNode>): Handler | undefined => {
  for (const registration of registrationsAt(call)) {
    const handler = describe(registration);
    if (handler) return handler;
  }
  return undefined;
});

/** Its handlers are found by flow, since a table is often built elsewhere. */
export const registersTable = ({ at }: HandlerSpec): boolean => at?.includes(ELEMENT) === true;

function describe({ api, sdk, spec }: Registration): Handler | undefined {
  if (registersTable(spec)) return undefined;
  const [value] = valuesIn(api, [spec.methodAt ?? spec.at ?? "-1"]);
  const fn = value && (spec.methodAt ? ownMethodNamedBy(value) : handlerFunction(value));
  if (!fn) return undefined;
  if (spec.methodAt) return bareHandler(sdk.name, spec, fn, declaredName(fn.node));

  const [nameValue] = valuesIn(api, spec.name);
  const spelled = constantString(nameValue);
  const isData = (ref: Ref): boolean =>
    ref.node !== value.node && !/^(Template)?Literal$|^Binary/.test(soleExpression(ref)?.node.type ?? "");
  const isAnnotations = (ref: Ref): boolean => propertyNamed(soleExpression(ref)?.node, /Hint$/) !== undefined;
  const definitions = valuesIn(api, spec.definition).filter(isData);
  const isDispatcher = spec.kind === "tool" && spec.onlyNamed !== undefined;
  return {
    // On a client that could be anything, the answer's own shape tells more than the method's name.
    spec: api.sdks.includes(sdk) ? spec : { ...spec, result: undefined },
    framework: sdk.name,
    fn,
    declaration: refTo(calleeOf(api.call.node), api.call),
    // The variable beside a step holds its result.
    name:
      isDispatcher || (spec.kind === "step" && nameValue && !spelled) ? undefined : (spelled ?? givenName(api.call)),
    definitions,
    inputSchema: valuesIn(api, spec.inputSchema).find((ref) => isData(ref) && !isAnnotations(ref)),
  };
}

/** The method that `"remind"` stands for in `this.schedule(60, "remind")`. */
function ownMethodNamedBy(name: Ref): Ref<FunctionNode> | undefined {
  const [text = "", cls] = [constantString(name), closest(name.node, isClass)];
  return cls && /^\w+$/.test(text) ? methodNamed(refTo(cls, name), new RegExp(`^${text}$`)) : undefined;
}

/** `refund` for `const refund = tool(…)`, `const refund = (db) => tool(…)` and `refund = (db) => ({ tool: tool(…) })`. */
function givenName({ node }: Ref): string | undefined {
  const [own, factory] = [declaredName(node), functionAround(node)];
  if (own === undefined) return factory && isReturned(node) ? nameOfFactory(factory) : undefined;
  return (HOLDS_DEFINITION.test(own) && factory && declaredName(factory)) || own;
}

/** In `refundTool = { create: (context) => tool(…) }`, the object has the name. */
function nameOfFactory(factory: FunctionNode): string | undefined {
  const [name, { parent }] = [declaredName(factory), factory];
  return parent.type === "Property" && ONLY_MAKES.test(name ?? "") ? (declaredName(parent.parent) ?? name) : name;
}

export const bareHandler = (
  framework: string | undefined,
  spec: HandlerSpec,
  fn: Ref<FunctionNode>,
  name: string | undefined,
): Handler => ({
  spec,
  framework,
  fn,
  declaration: refTo(fn.node.id ?? fn.node.params[0] ?? fn.node, fn),
  name,
  definitions: [],
  inputSchema: undefined,
});

export function methodNamed(cls: Ref<ClassNode>, name: RegExp): Ref<FunctionNode> | undefined {
  for (const member of cls.node.body.body) {
    const isMethod = member.type === "MethodDefinition" || member.type === "PropertyDefinition";
    if (isMethod && name.test(keyName(member) ?? "") && isFunction(member.value)) return refTo(member.value, cls);
  }
  return undefined;
}

export const nameOfClass = (cls: Ref<ClassNode>): string | undefined =>
  constantString(cls, [INSTANCE, "name"]) ?? declaredName(cls.node);
