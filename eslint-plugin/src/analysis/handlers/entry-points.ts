import { ACTIVITY, ENTRY_POINTS, VERIFIES_SENDER, WEBHOOK } from "../../catalog/entry-points.ts";
import { WEBHOOK_PATH } from "../../catalog/sdks/routes.ts";
import { EVENT_TYPE, HOLDS_EVENT_TYPE, TIMED_ROUTE } from "../heuristics/routes.ts";
import { functionsInSight } from "../operations/callees.ts";
import { codeOf } from "../syntax/comments.ts";
import { isReturned } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  calleeName,
  declaredName,
  findAll,
  functionAround,
  isCall,
  keyName,
  spells,
  stringOf,
} from "../syntax/nodes.ts";
import type { FunctionNode, Node } from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { exportedValuesIn } from "../values/exports.ts";
import { refTo, sourceOf, type Frame, type Ref } from "../values/frame.ts";
import { select } from "../values/resolve.ts";
import { bareHandler, handlerFunction } from "./declared.ts";
import type { Handler } from "./handler.ts";
import { exportedFunctionsIn } from "./unregistered.ts";

/** Handlers that no call in the file registers, and that their own code gives away. */
export const entryPointsIn = (frame: Frame, functions: readonly Ref<FunctionNode>[]): Handler[] => [
  ...functions.flatMap(decoratedWebhook),
  ...functions.flatMap(consumerOf),
  ...webhooksIn(frame, functions),
  ...activitiesIn(frame),
];

function consumerOf(fn: Ref<FunctionNode>): Handler[] {
  const outerCall = callTaking(fn.node);
  const name = functionAround(fn.node) ? undefined : (declaredName(fn.node) ?? (outerCall && calleeName(outerCall)));
  const found = name && ENTRY_POINTS.find(({ named, shows }) => named.test(name) && shows.test(sourceOf(fn)));
  return found ? [bareHandler(found.framework, found.spec, fn, name)] : [];
}

/** A controller's `@Post(…)` method, where its path or its class's is a webhook's, or it checks its sender. */
function decoratedWebhook(fn: Ref<FunctionNode>): Handler[] {
  const { parent: method } = fn.node;
  if (method.type !== "MethodDefinition" || !method.decorators?.length) return [];
  const post = method.decorators.find(({ expression }) => isCall(expression) && calleeName(expression) === "Post");
  const decorators = post ? [post, ...(method.parent.parent.decorators ?? [])] : [];
  const isWebhook = decorators.some((one) => spells(one, WEBHOOK_PATH)) || (post && VERIFIES_SENDER.test(sourceOf(fn)));
  return isWebhook ? [bareHandler(WEBHOOK.framework, WEBHOOK.spec, fn, keyName(method))] : [];
}

function webhooksIn(frame: Frame, functions: readonly Ref<FunctionNode>[]): Handler[] {
  const isRoute = (name = ""): boolean => /^(GET|POST|handler)$/.test(name);
  const hasRoute = exportedValuesIn(frame.file).some(({ name }) => isRoute(name));
  const verifies = hasRoute && VERIFIES_SENDER.test(codeOf(frame.file));
  const exported = (hasRoute ? exportedFunctionsIn(frame) : []).filter(
    ({ fn, name }) => isRoute(name) && (verifies || (name === "POST" && withDelegate(fn).some(picksByEventType))),
  );
  const mounted = functions.flatMap((fn) => {
    const outerCall = callTaking(fn.node);
    const name = outerCall && stringOf(argumentsOf(outerCall)[0]);
    return name?.startsWith("/") && VERIFIES_SENDER.test(sourceOf(fn)) ? { fn, name } : [];
  });
  return [...exported, ...mounted].map(({ fn, name }) => bareHandler(WEBHOOK.framework, WEBHOOK.spec, fn, name));
}

/** A route, and the function to which it leaves everything. */
function withDelegate(fn: Ref<FunctionNode>): Ref<FunctionNode>[] {
  const [only, other] = indexOf(fn.frame.file).bodies.get(fn.node)?.calls ?? [];
  return only && !other && isReturned(only) ? [fn, ...functionsInSight(refTo(only, fn))] : [fn];
}

/** `event.type === "invoice.paid"`, or such a `case`. */
const picksByEventType = ({ node: fn }: Ref<FunctionNode>): boolean =>
  findAll(fn, (node): node is Node => EVENT_TYPE.test(stringOf(node) ?? "")).some(({ parent }) => {
    const subject =
      parent?.type === "SwitchCase" ? parent.parent.discriminant : parent?.type === "BinaryExpression" && parent.left;
    return !!subject && HOLDS_EVENT_TYPE.test(accessPath(subject)?.names.at(-1) ?? "");
  });

/** Activities are plain functions, in a file that uses their API or in an object named for them. */
function activitiesIn(frame: Frame): Handler[] {
  const text = codeOf(frame.file);
  if (!ACTIVITY.shows.test(text)) return [];
  const exported = ACTIVITY.forJobs.test(text) ? exportedFunctionsIn(frame).map(({ fn }) => fn) : [];
  const listed = indexOf(frame.file)
    .objects.filter(holdsActivities)
    .flatMap((node) => functionsOfTable({ node, frame }));
  return [...exported, ...listed]
    .filter(({ node }) => node.async)
    .map((fn) => bareHandler(ACTIVITY.framework, ACTIVITY.spec, fn, declaredName(fn.node)));
}

function holdsActivities(object: Node): boolean {
  const owner = isReturned(object) ? functionAround(object) : object;
  return ACTIVITY.named.test((owner && declaredName(owner)) ?? "");
}

/** The functions of this file among an object's members. */
const functionsOfTable = (table: Ref): Ref<FunctionNode>[] =>
  select(table, [ELEMENT])
    .flatMap((member) => handlerFunction(member) ?? [])
    .filter(({ frame }) => frame === table.frame);

/** A route that a scheduler calls. Unlike an event's sender, that does not call again because an answer is slow. */
export const isTimedRoute = ({ fn }: Handler): boolean =>
  TIMED_ROUTE.test(fn.frame.file.path) || spells(fn.node, TIMED_ROUTE);
