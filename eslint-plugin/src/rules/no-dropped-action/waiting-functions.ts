import { handlerFunction } from "../../analysis/handlers/declared.ts";
import { entriesIn, type Entry } from "../../analysis/handlers/find.ts";
import { ANSWERS_REQUEST, ENDS_STREAM, STARTS_STREAM } from "../../analysis/heuristics/host-loop.ts";
import { mountsRoute } from "../../analysis/keys/starts.ts";
import { asCalled } from "../../analysis/links/as-called.ts";
import { nameOfFunction } from "../../analysis/links/function-uses.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { isAwaited, isDiscarded } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  callTaking,
  calleeName,
  declaredName,
  functionAround,
  isFunction,
  stringOf,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import type { Body, CallNode } from "../../analysis/syntax/nodes.ts";
import { exportedValuesIn } from "../../analysis/values/exports.ts";
import { refTo, sourceOf, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { MAKES_ROUTE, SERVERLESS_FILE } from "../../catalog/platform.ts";
import { isOnEdge } from "./hosting.ts";

// The functions, other than handlers, whose callers take their end for the end of their work.

// Quick tests that pick the files and functions worth following.
const ASKS_MODEL = /await [\w.]*(generate(Text|Object)|(completions|messages|responses)\.create)\(/;
const MAY_OWE_ANSWER = new RegExp(
  `(function|const|exports\\.) ?(GET|POST|PUT|PATCH|DELETE|handler)\\b|use server|async (scheduled|fetch)\\b|\\bon(Step)?Finish\\b|${ASKS_MODEL.source}`,
);
const MAY_MOUNT = /\b(serve|\w*[eE]ventHandler)\(|\.(get|post|put|patch|delete|all)\(\s*["'`]\//;
const MAY_LOOP = /\.(forEach|map)\(\s*async\b|\.forEach\([\w.]+\)/;

export function waitingFunctionsIn(frame: Frame): Entry[] {
  const text = codeOf(frame.file);
  const loops = MAY_LOOP.test(text) ? indexOf(frame.file).calls.filter(isUnawaitedLoop) : [];
  const withLoop = new Set(loops.map(functionAround));
  const mayOwe =
    MAY_OWE_ANSWER.test(text) || SERVERLESS_FILE.test(frame.file.path) || (MAY_MOUNT.test(text) && isOnEdge(frame));
  return (loops.length > 0 || mayOwe ? entriesIn(frame) : []).filter(
    ({ body, handler }) =>
      !handler &&
      isFunction(body.node) &&
      ((withLoop.has(body.node) && (body.node.async || asCalled(body).some(isPartOfAnswer))) ||
        (mayOwe && owesAnswer(body))),
  );
}

function isPartOfAnswer({ frame }: Ref): boolean {
  const site = frame.call?.site;
  const caller = site && functionAround(site.node);
  return !!site && !!caller && owesAnswer(refTo(caller, site));
}

export const isUnawaitedLoop = (call: CallNode): boolean =>
  calleeName(call) === "forEach" || (calleeName(call) === "map" && isDiscarded(call));

/** Whether a function ends a request, a model's stream or an agent's turn. */
export function owesAnswer(body: Ref<Body>): boolean {
  const { node } = body;
  const name = declaredName(node) ?? "";
  const object = node.parent?.type === "Property" ? node.parent.parent : undefined;
  if (ENDS_STREAM.test(name)) {
    const outerCall = object && callTaking(object);
    return outerCall !== undefined && STARTS_STREAM.test(calleeName(outerCall) ?? "");
  }
  return endsRequest(body) || (isFunction(node) && node.async && waitsForModel(body));
}

/** Whether a serverless platform calls the function. */
export function endsRequest({ node, frame }: Ref<Body>): boolean {
  if (!isFunction(node) || !node.async) return false;
  const isDefault = (one: { name: string; node: Node }): boolean =>
    one.name === "default" && handlerFunction({ node: one.node, frame })?.node === node;
  if (SERVERLESS_FILE.test(frame.file.path) && exportedValuesIn(frame.file).some(isDefault)) return true;
  // A route of Node's own servers is also given its response.
  const mount = node.params.length === 1 ? callTaking(node) : undefined;
  if (mount && (mountsRoute(mount) || MAKES_ROUTE.test(calleeName(mount) ?? ""))) return isOnEdge(frame);
  const name = declaredName(node) ?? "";
  const isWorker = name === "fetch" && node.parent.type === "Property" && node.params.length > 1;
  const [first] = frame.file.ast.body;
  const isAction = first?.type === "ExpressionStatement" && stringOf(first.expression) === "use server";
  if (isAction && nameOfFunction(frame.file, node).isExported && !functionAround(node)) return true;
  return isWorker || (!functionAround(node) && ANSWERS_REQUEST.test(name));
}

const waitsForModel = (body: Ref<Body>): boolean =>
  ASKS_MODEL.test(sourceOf(body)) &&
  sitesIn(body).some(({ call, operations }) => isAwaited(call.node) && operations.some(({ does }) => does === "model"));
