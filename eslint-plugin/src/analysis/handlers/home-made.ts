import { parse } from "node:path";
import type { TSESTree } from "@typescript-eslint/utils";
import type { HandlerSpec } from "../../catalog/types.ts";
import {
  BEFORE_TOOL_NAME,
  CALL_ID,
  DECLARES_TOOL,
  GIVES_DESCRIPTION,
  GIVES_NAME,
  HOLDS_DEFINITION,
  HOLDS_INPUT,
  HOLDS_SCHEMA,
  INPUT_SCHEMA,
  MAKES_TOOL,
  RUNS_ANY_TOOL,
  RUNS_TOOL,
  TOOL_CLASS,
  TOOL_DECORATOR,
  TOOL_FACTORY,
  TOOL_NAME,
  TOOL_RESULT_TYPE,
} from "../heuristics/tools.ts";
import { TAKES_INPUT_LAST } from "../../catalog/index.ts";
import { wordsIn } from "../../catalog/words.ts";
import { HOLDS_TOOL_ROUTES } from "../heuristics/routes.ts";
import { functionOf } from "../operations/callees.ts";
import { isNamed, vocabularyAt } from "../operations/own-names.ts";
import { returnedBy } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  declaredName,
  dottedCalleeName,
  findAll,
  isCall,
  isClass,
  isFunction,
  isSameAccess,
  keyName,
  propertyNamed,
  receiverOf,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { CallNode, ClassNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { INSTANCE } from "../values/origin.ts";
import { constantString, resolve, select, soleExpression } from "../values/resolve.ts";
import { handlerFunction, methodNamed, nameOfClass } from "./declared.ts";
import { describedToolsIn, describesTool } from "./described.ts";
import type { Handler } from "./handler.ts";

// Tools that no catalogued SDK declares, recognised by their structure.

const RUN_METHODS = ["execute", "run", "invoke", "call", "handle"];
const SPEC: HandlerSpec = { kind: "tool", changing: { "1.toolCallId": "callId", "1.requestId": "callId" } };

export function homeMadeTool(
  fn: Ref<FunctionNode>,
  declaration: Ref,
  name: string | undefined,
  definition?: Ref,
  schema?: Ref,
): Handler {
  const [first] = fn.node.params;
  const takesCallIdFirst = first?.type === "Identifier" && CALL_ID.test(first.name);
  return {
    spec: takesCallIdFirst ? { kind: "tool", input: ["1"], changing: { "0": "callId" } } : SPEC,
    framework: undefined,
    fn,
    declaration,
    name: constantString(definition, ["name"]) ?? constantString(definition, ["id"]) ?? name,
    definitions: definition ? [definition] : [],
    inputSchema: schema ?? (definition && select(definition, [HOLDS_SCHEMA])[0]),
  };
}

/** A loader may pick a tool by its file. */
const nameOfFile = ({ frame }: Ref): string => parse(frame.file.path).name;

/** `{ name, description, inputSchema, handler }`, also with the description one level down. */
export function toolOfObject(object: Ref<TSESTree.ObjectExpression>): Handler | undefined {
  const run = propertyNamed(object.node, RUNS_TOOL);
  if (!run) return undefined;
  const nested = propertyNamed(object.node, HOLDS_DEFINITION);
  const spread = object.node.properties.flatMap((entry) => (entry.type === "SpreadElement" ? entry.argument : []));
  const parts = [...(nested ? [nested.value] : []), ...spread].map((node) => soleExpression(refTo(node, object)));
  const described = [object, ...parts].find((one) => describesTool(one?.node));
  const wrapper = object.node.parent;
  // A factory may look the description and the schema up by the name.
  const isNamed = isCall(wrapper) && MAKES_TOOL.test(calleeName(wrapper) ?? "") && propertyNamed(object.node, "name");
  const definition = described ?? (isNamed ? object : undefined);
  const fn = definition && handlerFunction(refTo(run.value, object));
  const whole = isCall(wrapper) ? wrapper : object.node;
  const name = whole.parent.type === "ExportDefaultDeclaration" ? nameOfFile(object) : declaredName(whole);
  return fn && homeMadeTool(fn, refTo(run.key, object), name, definition);
}

/** `defineTool("name", "description", schema, handler)`, perhaps after the server and before some options. */
export function toolOfFactory(call: Ref<CallNode>): Handler | undefined {
  const configured = configuredToolSpec(call);
  if (configured) return toolOfConfiguredFactory(call, configured);
  const factory = calleeName(call.node) ?? "";
  const isNamedForTools = TOOL_FACTORY.test(factory);
  // Whatever takes an input schema and a function makes a tool of them.
  const takesSchema = argumentsOf(call.node).some((node) => propertyNamed(node, INPUT_SCHEMA));
  if (argumentsOf(call.node).length < 2 || !(isNamedForTools || takesSchema || factory === "register"))
    return undefined;
  const all = argumentsOf(call.node).map((node) => refTo(node, call));
  const declares = DECLARES_TOOL.test(factory);
  const takesServer = declares && constantString(all[0]) === undefined && constantString(all[1]) !== undefined;
  const values = takesServer ? all.slice(1) : all;
  const definition = all.find((value) => describesTool(soleExpression(value)?.node));
  // A group's name may come before the tool's own, and a description after it.
  const [first, second] = values.slice(0, 2).map((value) => constantString(value));
  const name = values.length > 4 && second && !second.includes(" ") ? second : first;
  if (!definition && (!isNamedForTools || name === undefined || values.length < 3)) return undefined;
  // Options may follow the function of a helper that is named for declaring tools.
  const fn = values
    .slice(definition || (declares && values.length > 3) ? 1 : -1)
    .map(handlerFunction)
    .findLast((one) => one !== undefined);
  const schema = definition || values.length < 4 ? undefined : values[2];
  return fn && homeMadeTool(fn, refTo(calleeOf(call.node), call), name, definition, schema);
}

/** `new ToolBuilder().withName("…").withDescription("…").handler(fn)` */
export function toolOfBuilder(call: Ref<CallNode>): Handler | undefined {
  const fn = argumentsOf(call.node).find(isFunction);
  if (!fn?.async) return undefined;
  const links: CallNode[] = [];
  for (let link = receiverOf(call.node); isCall(link); link = receiverOf(link)) links.push(link);
  const given = (pattern: RegExp): Node | undefined =>
    links.flatMap((link) => (pattern.test(calleeName(link) ?? "") ? argumentsOf(link) : []))[0];
  const start = links.at(-1);
  if (!start || !/tool/i.test(dottedCalleeName(start)) || !given(GIVES_DESCRIPTION)) return undefined;
  const [name, callee] = [given(GIVES_NAME) ?? argumentsOf(start)[0], calleeOf(call.node)];
  const declaration = refTo(callee.type === "MemberExpression" ? callee.property : callee, call);
  return homeMadeTool(refTo(fn, call), declaration, constantString(name && refTo(name, call)));
}

const configuredToolSpec = (call: Ref<CallNode>): HandlerSpec | undefined =>
  vocabularyAt(call)?.handlers.find((spec) => isNamed(call, spec.call));

/** Unless the configuration says where, the handler is the last function among the arguments and their members. */
function toolOfConfiguredFactory(call: Ref<CallNode>, { at }: HandlerSpec): Handler | undefined {
  const values = argumentsOf(call.node).map((node) => refTo(node, call));
  const definition = values.find((value) => soleExpression(value)?.node.type === "ObjectExpression");
  const [index, ...members] = at?.split(".") ?? [];
  const places = at
    ? values.slice(Number(index), Number(index) + 1).flatMap((value) => select(value, members))
    : [[ELEMENT], [RUNS_TOOL], []].flatMap((path) => values.flatMap((value) => select(value, path)));
  const fn = places.map(handlerFunction).findLast((one) => one !== undefined);
  const name = constantString(values[0]) ?? declaredName(call.node);
  return fn && homeMadeTool(fn, refTo(calleeOf(call.node), call), name, definition);
}

/** A subclass of a local base, or a class that calls itself a tool. */
export function toolOfClass(cls: Ref<ClassNode>): Handler | undefined {
  const { superClass } = cls.node;
  const names = [declaredName(cls.node), superClass && accessPath(superClass)?.names.at(-1)];
  const fn = names.some((name) => name && TOOL_CLASS.test(name)) ? workOfClass(cls) : workInFields(cls);
  if (!fn) return undefined;
  const tool = homeMadeTool(
    fn,
    refTo(cls.node.id ?? (fn.frame === cls.frame ? fn.node : cls.node), cls),
    nameOfClass(cls),
  );
  // A wallet or a client may be passed before the input.
  const input = fn.node.params.findIndex((one) => one.type === "Identifier" && HOLDS_INPUT.test(one.name));
  return input > 0 && !tool.spec.input ? { ...tool, spec: { kind: "tool", input: [String(input)] } } : tool;
}

/** A class of any name whose fields are those of a tool: a description, a schema and a function. */
function workInFields(cls: Ref<ClassNode>): Ref<FunctionNode> | undefined {
  const fields = cls.node.body.body.flatMap((one) => (one.type === "PropertyDefinition" && one.value ? one : []));
  const valueOf = (name: RegExp): Node | undefined =>
    fields.find((one) => name.test(keyName(one) ?? ""))?.value ?? undefined;
  if (!valueOf(/^description$/) || !valueOf(HOLDS_SCHEMA)) return undefined;
  const run = valueOf(RUNS_TOOL);
  return run ? handlerFunction(refTo(run, cls)) : methodNamed(cls, RUNS_TOOL);
}

/** Its own `execute`, or the method that its base's `execute` leaves to it. A base that leaves one is no tool. */
function workOfClass(cls: Ref<ClassNode>): Ref<FunctionNode> | undefined {
  const own = methodNamed(cls, RUNS_TOOL);
  const inherited = own
    ? []
    : RUN_METHODS.flatMap((name) => resolve(cls, [INSTANCE, name])).flatMap((origin) => functionOf(origin) ?? []);
  const steps = inherited
    .flatMap(({ node }) => findAll(node, isCall))
    .filter((call) => receiverOf(call)?.type === "ThisExpression" && argumentsOf(call).length > 0)
    .flatMap((call) => methodNamed(cls, new RegExp(`^${calleeName(call)?.replaceAll("$", "\\$")}$`)) ?? []);
  return cls.node.abstract ? undefined : (own ?? steps.findLast(({ node }) => node.async));
}

function toolOfDecorator(decorator: Ref, fn: Ref<FunctionNode> | undefined, name: string | undefined): Handler[] {
  const call = unwrap(decorator.node);
  if (!fn || !isCall(call)) return [];
  if (!TOOL_DECORATOR.test(calleeName(call) ?? "") && !configuredToolSpec(refTo(call, decorator))) return [];
  const [definition] = argumentsOf(call);
  const handler = homeMadeTool(fn, refTo(calleeOf(call), decorator), name, definition && refTo(definition, decorator));
  return [
    TAKES_INPUT_LAST.test(calleeName(call) ?? "")
      ? { ...handler, spec: { kind: "tool", input: [String(fn.node.params.length - 1)] } }
      : handler,
  ];
}

export function decoratedTools(cls: Ref<ClassNode>): Handler[] {
  return cls.node.body.body.flatMap((member) => {
    if (member.type !== "MethodDefinition" || member.value.type !== "FunctionExpression") return [];
    const fn = refTo(member.value, cls);
    return (member.decorators ?? []).flatMap(({ expression }) =>
      toolOfDecorator(refTo(expression, cls), fn, keyName(member)),
    );
  });
}

/** What tsc makes of a decorator: `__decorate([Tool({ … })], Class.prototype, "method", null)`. */
export function compiledDecoratedTools(call: Ref<CallNode>): Handler[] {
  const [decorators, prototype, method] = argumentsOf(call.node);
  const name = stringOf(method);
  if (!calleeName(call.node)?.startsWith("__decorate") || decorators?.type !== "ArrayExpression") return [];
  const cls = prototype?.type === "MemberExpression" ? soleExpression(refTo(prototype.object, call)) : undefined;
  if (!cls || !isClass(cls.node) || !name || !/^\w+$/.test(name)) return [];
  const fn = methodNamed(refTo(cls.node, cls), new RegExp(`^${name}$`));
  return decorators.elements.flatMap((node) => (node ? toolOfDecorator(refTo(node, call), fn, name) : []));
}

const choosesByName = (node: Node): node is Node =>
  node.type === "SwitchStatement" ||
  (node.type === "IfStatement" &&
    node.test.type === "BinaryExpression" &&
    /^===?$/.test(node.test.operator) &&
    TOOL_NAME.test(accessPath(node.test.left)?.names.at(-1) ?? "") &&
    stringOf(node.test.right) !== undefined);

/** `(name, input) => { switch (name) … }`, whose cases are the names of tools that the file describes for a model. */
function switchesOnDeclaredTools({ node: { params, body }, frame }: Ref<FunctionNode>): boolean {
  const [subject, input] = params;
  if (subject?.type !== "Identifier" || !input || body.type !== "BlockStatement") return false;
  // A file of tools may keep their names as the keys of its tables.
  const isNamedSo =
    TOOL_NAME.test(subject.name) &&
    input.type === "Identifier" &&
    HOLDS_INPUT.test(input.name) &&
    wordsIn(parse(frame.file.path).name).some((word) => HOLDS_TOOL_ROUTES.test(word));
  const isTool = (label: string | undefined): boolean =>
    label !== undefined && (isNamedSo || describedToolsIn(frame.file).has(label));
  return body.body
    .flatMap((statement) => (statement.type === "TryStatement" ? statement.block.body : statement))
    .some(
      (statement) =>
        statement.type === "SwitchStatement" &&
        isSameAccess(statement.discriminant, subject) &&
        statement.cases.filter(({ test }) => isTool(stringOf(test))).length > 1,
    );
}

/** A function that answers in MCP's shape or with a tool's type, or picks a branch by a tool's name, wherever it is registered. */
export function toolOfFunction(fn: Ref<FunctionNode>): Handler | undefined {
  const name = declaredName(fn.node);
  if (!fn.node.async || name === undefined) return undefined;
  const declaration = refTo(fn.node.id ?? fn.node.params[0] ?? fn.node, fn);
  const isNamedSo = RUNS_ANY_TOOL.test(name) && fn.node.params.length > 0;
  if (isNamedSo ? findAll(fn.node, choosesByName).length > 0 : switchesOnDeclaredTools(fn))
    return { ...homeMadeTool(fn, declaration, undefined), spec: { kind: "tool", input: ["1"] } };
  const isMcpResult = (node: Node): boolean => {
    const content = propertyNamed(unwrap(node), "content")?.value;
    const block = content?.type === "ArrayExpression" ? content.elements[0] : undefined;
    const isMessage = propertyNamed(unwrap(node), "role") !== undefined;
    return !isMessage && !!block && stringOf(propertyNamed(block, "type")?.value) === "text";
  };
  if (returnedBy(fn.frame.file, fn.node).some(isMcpResult))
    return { ...homeMadeTool(fn, declaration, name), spec: { kind: "tool" } };
  const own = RUNS_TOOL.test(name) ? nameOfFile(fn) : name.replace(BEFORE_TOOL_NAME, "");
  return isTypedAsTool(fn.node) ? { ...homeMadeTool(fn, declaration, own), spec: { kind: "tool" } } : undefined;
}

/** `export async function refund(input, context): Promise<ToolResult>`, which a manifest or a loader may register. */
function isTypedAsTool({ params: [first], returnType, parent }: FunctionNode): boolean {
  const isExported = (parent.type === "VariableDeclarator" ? parent.parent.parent : parent).type.startsWith("Export");
  const promised = returnType?.typeAnnotation;
  const [type] = promised?.type === "TSTypeReference" ? (promised.typeArguments?.params ?? []) : [];
  return (
    isExported &&
    first?.type === "Identifier" &&
    HOLDS_INPUT.test(first.name) &&
    type?.type === "TSTypeReference" &&
    type.typeName.type === "Identifier" &&
    TOOL_RESULT_TYPE.test(type.typeName.name)
  );
}
