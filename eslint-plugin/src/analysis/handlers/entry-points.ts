import { ENTRY_POINTS, ENTRY_POINT_SIGN, RUNS_TOOL_CALLS, VERIFIES_SENDER } from "../../catalog/entry-points.ts";
import { routes } from "../../catalog/sdks/routes.ts";
import { temporal } from "../../catalog/sdks/temporal.ts";
import type { HandlerSpec, Sdk } from "../../catalog/types.ts";
import { isReturned } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  calleeOf,
  declaredName,
  functionAround,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { FunctionNode, Identifier, Node } from "../syntax/nodes.ts";
import { ELEMENT, bindingOf } from "../syntax/scope.ts";
import { sourceOf, type Frame, type Ref } from "../values/frame.ts";
import { select } from "../values/resolve.ts";
import { bareHandler, handlerFunction } from "./declared.ts";
import type { Handler } from "./handler.ts";
import { exportedFunctionsIn } from "./unregistered.ts";

/** Handlers that no call in the file registers, and that their own code gives away. */
export function entryPointsIn(frame: Frame, functions: readonly Ref<FunctionNode>[]): Handler[] {
  if (!ENTRY_POINT_SIGN.test(frame.file.text)) return [];
  return [
    ...functions.flatMap(consumerOf),
    ...webhooksIn(frame, functions),
    ...activitiesIn(frame),
    ...tabledToolsIn(frame),
  ];
}

function consumerOf(fn: Ref<FunctionNode>): Handler[] {
  const name = functionAround(fn.node) ? undefined : declaredName(fn.node);
  const found = ENTRY_POINTS.find(({ named, shows }) => named.test(name ?? "") && shows.test(sourceOf(fn)));
  return found ? [bareHandler(found.framework, found.spec, fn, name)] : [];
}

const specByPath = ({ handlers }: Sdk): HandlerSpec => handlers?.find(({ exportsOf }) => exportsOf) as HandlerSpec;

function webhooksIn(frame: Frame, functions: readonly Ref<FunctionNode>[]): Handler[] {
  if (!VERIFIES_SENDER.test(frame.file.text)) return [];
  const exported = exportedFunctionsIn(frame).filter(({ name }) => /^(GET|POST|handler)$/.test(name ?? ""));
  const mounted = functions.flatMap((fn) => {
    const taker = callTaking(fn.node);
    const name = taker && stringOf(argumentsOf(taker)[0]);
    return name?.startsWith("/") && VERIFIES_SENDER.test(sourceOf(fn)) ? { fn, name } : [];
  });
  return [...exported, ...mounted].map(({ fn, name }) => bareHandler(routes.name, specByPath(routes), fn, name));
}

/** Temporal's activities are plain functions, in a file that uses their API or in an object named for them. */
function activitiesIn(frame: Frame): Handler[] {
  const { text } = frame.file;
  if (!text.includes("@temporalio/")) return [];
  const isForActivities = text.includes("@temporalio/activity") && !text.includes("@temporalio/workflow");
  const exported = isForActivities ? exportedFunctionsIn(frame).map(({ fn }) => fn) : [];
  const listed = indexOf(frame.file)
    .objects.filter(holdsActivities)
    .flatMap((node) => functionsOfTable({ node, frame }));
  return [...exported, ...listed]
    .filter(({ node }) => node.async)
    .map((fn) => bareHandler(temporal.name, specByPath(temporal), fn, declaredName(fn.node)));
}

function holdsActivities(object: Node): boolean {
  const owner = isReturned(object) ? functionAround(object) : object;
  return /activities$/i.test((owner && declaredName(owner)) ?? "");
}

/** The functions of this file among an object's members. */
const functionsOfTable = (table: Ref): Ref<FunctionNode>[] =>
  select(table, [ELEMENT])
    .flatMap((member) => handlerFunction(member) ?? [])
    .filter(({ frame }) => frame === table.frame);

/** The members of `tools` in `tools[call.function.name](input)`, where code runs a model's calls itself. */
function tabledToolsIn(frame: Frame): Handler[] {
  if (!RUNS_TOOL_CALLS.test(frame.file.text)) return [];
  const byName = indexOf(frame.file).calls.flatMap((call) => {
    const callee = unwrap(calleeOf(call));
    const node = callee.type === "Identifier" ? initialValueOf({ node: callee, frame }) : callee;
    const isLookUp = node?.type === "MemberExpression" && node.computed;
    return isLookUp && NAMES_TOOL.test(accessPath(node.property)?.names.join(".") ?? "") ? node.object : [];
  });
  return byName
    .flatMap((node) => functionsOfTable({ node, frame }))
    .map((fn) => bareHandler(undefined, { kind: "tool" }, fn, declaredName(fn.node)));
}

const NAMES_TOOL = /(function|call|block|use)\.name$|(tool|function)Name$/i;

function initialValueOf({ node, frame }: Ref<Identifier>): Node | undefined {
  const declaration = bindingOf(frame.file, node)?.declaration;
  return declaration?.type === "VariableDeclarator" && declaration.init ? unwrap(declaration.init) : undefined;
}
