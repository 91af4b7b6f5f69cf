import { BOOKKEEPING, ONLY_SOUNDS_LIKE_READING, READ_VERB, WRITE_VERB, wordsIn } from "../../catalog/conventions.ts";
import { ARITHMETIC, MADE_IN_MEMORY } from "../../catalog/outcome-words.ts";
import type { Sdk } from "../../catalog/types.ts";
import { attached } from "../attached.ts";
import { branchAt } from "../handlers/branches.ts";
import { callsIn } from "../handlers/callbacks.ts";
import { definedValues, type Handler } from "../handlers/handler.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { onlyComputes } from "../operations/may-act.ts";
import { isWrite, type KnownOperation, type Operation } from "../operations/operation.ts";
import { operationsAt } from "../operations/reach.ts";
import { catchAround, isAwaited } from "../syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  declaredName,
  functionAround,
  isCall,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode } from "../syntax/nodes.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { piecesOf } from "../values/text.ts";

type Purpose = "reads" | "writes" | undefined;

const purposesByBranch = attached<Handler, Map<string | undefined, Purpose>>(() => new Map());

/** What the tool's own declaration says that the code at `ref` does. */
export function statedPurpose(handler: Handler, ref: Ref): Purpose {
  const [purposes, branch] = [purposesByBranch(handler), branchAt(handler, ref)?.name];
  if (!purposes.has(branch)) purposes.set(branch, purposeOf(handler, branch));
  return purposes.get(branch);
}

function purposeOf(handler: Handler, branch: string | undefined): Purpose {
  const hints = [...definedValues(handler, "annotations", "readOnlyHint"), ...definedValues(handler, "readOnlyHint")];
  if (hints.some(({ node }) => node.type === "Literal" && node.value === true)) return "reads";
  for (const name of [branch, ownName(handler)]) {
    const words = wordsIn(name ?? "");
    if (ARITHMETIC.test(words.join(" "))) return "reads";
    const verb = words.find((word) => READ_VERB.test(word) || WRITE_VERB.test(word));
    if (verb && ONLY_SOUNDS_LIKE_READING.test(words.slice(words.indexOf(verb)).join(" "))) continue;
    // "get or create" writes, but in "get post" the second word is a noun.
    const alsoWrites = words.some((word, at) => WRITE_VERB.test(word) && /^(or|and)$/.test(words[at - 1] ?? ""));
    if (verb) return WRITE_VERB.test(verb) || alsoWrites ? "writes" : "reads";
  }
  return purposeByDescription(handler);
}

const OPENING = /^\W*((use )?this (tool|action|function) |tool )?(will |can be used |is used |allows you )?(to )?/i;

/** "Fetches the latest prices": a description that starts with a verb. */
function purposeByDescription(handler: Handler): Purpose {
  const [description] = definedValues(handler, "description");
  const [start] = description ? piecesOf(description) : [];
  const [word = "", ...rest] = typeof start === "string" ? wordsIn(start.slice(0, 120).replace(OPENING, "")) : [];
  if (ONLY_SOUNDS_LIKE_READING.test([word, ...rest].join(" "))) return undefined;
  const isOneOf = (verbs: RegExp): boolean =>
    [word, word.replace(/s$/, ""), word.replace(/es$/, "")].some((form) => verbs.test(form));
  const alsoWrites = rest.some(
    (next, at) => /^(and|or|then)$/.test(rest[at - 1] ?? "") && WRITE_VERB.test(next.replace(/s$/, "")),
  );
  return isOneOf(WRITE_VERB) ? "writes" : isOneOf(READ_VERB) && !alsoWrites ? "reads" : undefined;
}

/** A tool that is named after its factory, such as `createSearchTool`, creates nothing by that. */
function ownName({ name, declaration }: Handler): string | undefined {
  const factory = functionAround(declaration.node);
  const isFactoryName =
    factory !== undefined &&
    factory.params.every((one) => one !== declaration.node) &&
    factory.id !== declaration.node &&
    declaredName(factory) === name;
  const rest = isFactoryName ? /^(?:create|make|build|get)([A-Z]\w*)$/.exec(name ?? "")?.[1] : undefined;
  const namesTool = (word: string): boolean => word === "tool" || READ_VERB.test(word) || WRITE_VERB.test(word);
  return rest && wordsIn(rest).some(namesTool) ? rest : name;
}

/** Whether an operation is a change that the tool exists to make. */
export function isToolsChange(handler: Handler, operation: Operation): operation is KnownOperation {
  return (
    isWrite(operation) &&
    statedPurpose(handler, operation.call) !== "reads" &&
    !isBookkeeping(operation) &&
    !isSetUp(handler, operation) &&
    !isAside(handler, operation)
  );
}

/** A write behind `getConfig()` or `ensureFolder()` is made once, on the way to the real work. */
const isSetUp = ({ fn }: Handler, { call }: Operation): boolean =>
  routeTo(call)
    .slice(fn.frame.depth, -1)
    .some(
      ({ node }) =>
        isCall(node) && /^[_#]?(get(?!Or|And)|init|ensure|load)([A-Z]|ialize|$)/.test(calleeName(node) ?? ""),
    );

/** A write that undoes the work after a failure, tidies up after it or that reports on it, is not the work. */
function isAside({ fn }: Handler, { call, does, known }: KnownOperation): boolean {
  const mayUndo = does === "delete" || known.spec.movesFrom !== undefined;
  return routeTo(call)
    .slice(fn.frame.depth + 1)
    .some(
      ({ node, frame: { call: helper } }) =>
        helper &&
        ((mayUndo && (catchAround(node, helper.fn) ?? /^clean.*Te?mp/.test(calleeName(helper.site.node) ?? ""))) ||
          /^track[A-Z]/.test(calleeName(helper.site.node) ?? "")),
    );
}

const UNKNOWN_CLIENT: Sdk = { name: "an unknown client", packages: [] };

/** Whether a change is known only by its name, so that how it fails is not. */
export const isAssumed = ({ known }: KnownOperation): boolean => known.sdk === UNKNOWN_CLIENT;

/** `Service.create()` is given nothing to store. */
const isFactory = (call: CallNode): boolean => calleeName(call) === "create" && argumentsOf(call).length === 0;

/** The awaited calls like `client.addTask(…)` that cannot be traced, in a tool that is named for a change too. */
export function assumedChangesIn(handler: Handler, fn: Ref<FunctionNode>): KnownOperation[] {
  return callsIn(fn).flatMap((node) => {
    const dotted = isAwaited(node) ? accessPath(calleeOf(node))?.names.slice(-2).join(".") : undefined;
    if (!dotted || !WRITE_VERB.test(wordsIn(calleeName(node) ?? "")[0] ?? "")) return [];
    const call = refTo(node, fn);
    if (
      MADE_IN_MEMORY.test(calleeName(node) ?? "") ||
      BOOKKEEPING.test(wordsIn(dotted).join(" ")) ||
      operationsAt(call).some((one) => (isWrite(one) ? !isAside(handler, one) : one.does === "model")) ||
      statedPurpose(handler, call) !== "writes" ||
      isFactory(node) ||
      onlyComputes(call)
    )
      return [];
    const api = { call, path: [], dotted, sdks: [], isTraced: false };
    const spec = { match: /^/, does: "update" } as const;
    return {
      call,
      end: call,
      does: spec.does,
      label: dotted,
      movesMoney: false,
      known: { sdk: UNKNOWN_CLIENT, spec, api },
    };
  });
}
