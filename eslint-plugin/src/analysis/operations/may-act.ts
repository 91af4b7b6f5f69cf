import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { callsIn, isCallback } from "../handlers/callbacks.ts";
import { repeaterKind } from "../handlers/retries.ts";
import { LENDS_TO_CALLBACK, LOGGING_OBJECT, SETTLES_PROMISE } from "../heuristics/calls.ts";
import { isAwaited as hasAwait, isDiscarded, isReturned } from "../syntax/control.ts";
import { accessPath, argumentsOf, calleeName, calleeOf, isFunction, receiverOf } from "../syntax/nodes.ts";
import type { CallNode } from "../syntax/nodes.ts";
import { refTo, sourceOf, type Ref } from "../values/frame.ts";
import { namesIn, type Origin } from "../values/origin.ts";
import { calleesOf, resolve } from "../values/resolve.ts";
import { namesOf, sdksOf } from "./api.ts";
import { functionOf, functionsCalledBy } from "./callees.ts";

const DATA_METHOD =
  /^(map|flatMap|forEach|filter|reduce|some|every|includes|slice|splice|concat|join|split|sort|flat|trim|startsWith|endsWith|substring|toString|toFixed|to(Lower|Upper)Case|to(ISO|Locale\w*)String)$/;
const UNPACKS = /^(then|catch|finally|json|text|arrayBuffer|blob|toArray|(safeP|p)arse(Async)?)$/;
/** Methods of arrays, maps, dates and URLs. A client has some of these names too, but its calls are awaited. */
const CONTAINER_METHOD =
  /^(push|pop|reverse|shift|unshift|set|add|append|delete|clear|set(UTC)?(Date|Hours|Month|Minutes))$/;
const BUILT_IN =
  /^(console|JSON|Object|Array|String|Number|Boolean|BigInt|Math|Date|RegExp|Promise|Buffer|(Weak)?(Map|Set)|URL\w*|Headers|FormData|Response|Text(En|De)coder|Abort\w+|Intl|crypto|parse(Int|Float)|(en|de)codeURI\w*|atob|btoa|(set|clear)(Timeout|Interval|Immediate)|structuredClone)$/;
const HOLDS_VALUES = /^(Object|Array|Promise|(Weak)?(Map|Set))$/;
/** What these take out of a list is not the language's own. */
const TAKES_ELEMENT = /^(find|findLast|at|pop|shift)$/;
const HARMLESS_PACKAGE = /^(path|url|os|util|assert|zlib|zod|valibot|timers|date-fns|dayjs|lodash(-es)?)$/;
const LOOKS_AT_FILES = /^(exists|access|l?stat|read\w*|realpath|opendir|pathExists|createReadStream)(Sync)?$/;
const RUNTIME_WRITES = /^write/;

/**
 * Whether a call that is no known operation may change something unseen. That is so when it leads out of the user's
 * code and is awaited or made only for its effect. `isEntered` says that a function of the user's was found for it.
 */
export function mayAct(call: Ref<CallNode>, isAwaited: boolean, isEntered: boolean): boolean {
  const name = calleeName(call.node) ?? "";
  if (isAwaited && passesForeignFunction(call)) return true;
  const isMethod = receiverOf(call.node) !== undefined;
  if (worksOnData(call.node) || (isMethod && (UNPACKS.test(name) || (CONTAINER_METHOD.test(name) && !isAwaited))))
    return false;
  if (accessPath(calleeOf(call.node))?.names.some((part) => LOGGING_OBJECT.test(part))) return false;
  if (onlyRunsCallback(call, name) || (name === "run" && onlySetsContext(call))) return false;

  const origins = calleesOf(call).filter(({ kind }) => kind !== "absent");
  const isSystem = (origin: Origin): boolean => origin.kind === "package" && /^(fs|child_process)$/.test(origin.name);
  if (origins.some(isSystem)) return !LOOKS_AT_FILES.test(name) && !isEntered;
  if (!isAwaited && !isDiscarded(call.node)) return false;
  if (isEntered) return origins.some((origin) => isForeign(origin) && !isHarmless(origin, isAwaited));
  return origins.length === 0 || !origins.every((origin) => isHarmless(origin, isAwaited));
}

/** Whether all that a call runs is in sight, and only works out a value. A method may keep state in its object. */
export function onlyComputes(call: Ref<CallNode>, depth = 3): boolean {
  const functions = functionsCalledBy(call);
  const isHarmlessCall = (inner: Ref<CallNode>): boolean =>
    functionsCalledBy(inner).length > 0
      ? onlyComputes(inner, depth - 1)
      : !(keepsValue(inner.node) || mayAct(inner, hasAwait(inner.node) || isReturned(inner.node), false));
  return (
    depth > 0 &&
    functions.length > 0 &&
    functions.every(
      (fn) => !/\bthis\b[.[]/.test(sourceOf(fn)) && callsIn(fn).every((node) => isHarmlessCall(refTo(node, fn))),
    )
  );
}

const keepsValue = (call: CallNode): boolean => /^(set|add|delete|clear)$/.test(calleeName(call) ?? "");

/** A method of strings and arrays. Nobody writes `await` before one, so `await team.join(id)` is something else. */
export const worksOnData = (call: CallNode): boolean =>
  receiverOf(call) !== undefined && DATA_METHOD.test(calleeName(call) ?? "") && !hasAwait(call);

const isForeign = (origin: Origin): boolean => origin.kind === "package" && !functionOf(origin);

/** `ids.map(sdk.remove)` calls what it is given. */
export function passesForeignFunction(call: Ref<CallNode>): boolean {
  const [first] = argumentsOf(call.node);
  if (!first || !accessPath(first) || !/^(map|flatMap|then)$/.test(calleeName(call.node) ?? "")) return false;
  return resolve(refTo(first, call)).some((origin) => !functionOf(origin) && !isHarmless(origin, true));
}

function onlyRunsCallback(call: Ref<CallNode>, name: string): boolean {
  const callback = argumentsOf(call.node).find(isFunction);
  return !!callback && (LENDS_TO_CALLBACK.test(name) || repeaterKind(refTo(callback, call)) !== undefined);
}

/** `storage.run(context, work)` does what `work` does. Only a callback's calls are counted where it is written. */
function onlySetsContext(call: Ref<CallNode>): boolean {
  const [, work] = argumentsOf(call.node);
  const isStorage = (origin: Origin): boolean => origin.kind === "package" && origin.name === "async_hooks";
  const functions = work && calleesOf(call).some(isStorage) ? resolve(refTo(work, call)).map(functionOf) : [];
  return functions.length > 0 && functions.every((fn) => fn && isCallback(fn));
}

function isHarmless(origin: Origin, isAwaited: boolean): boolean {
  switch (origin.kind) {
    case "expression":
      if (
        isAwaited &&
        namesIn(origin.path)
          .slice(0, -1)
          .some((name) => TAKES_ELEMENT.test(name))
      )
        return false;
      return !isFunction(origin.ref.node) && (!isAwaited || /Literal$|^Array/.test(origin.ref.node.type));
    case "global":
      if (origin.name === "process") return /^(cwd|stdout|stderr|hrtime|uptime)$/.test(namesOf(origin)[1] ?? "");
      // What comes out of a map or an array is not the built-in's own.
      if (isAwaited && HOLDS_VALUES.test(origin.name) && origin.path.length > 2)
        return /^(find\w*|at)$/.test(namesOf(origin).at(-1) ?? "") && origin.path.length === 3;
      return BUILT_IN.test(origin.name);
    case "package":
      if (origin.name === RUNTIME_PACKAGE) return !RUNTIME_WRITES.test(namesOf(origin)[0] ?? "");
      return HARMLESS_PACKAGE.test(origin.name) || sdksOf(origin).some(({ deterministic }) => deterministic);
    case "parameter":
      return SETTLES_PROMISE.test(origin.name);
    default:
      return false;
  }
}
