import { inputSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import { mentionsOf } from "../../analysis/keys/retrying.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { TAKES_EACH_ELEMENT } from "../../analysis/syntax/given.ts";
import { argumentsOf, callOn, callTaking, calleeName, contains, stringOf } from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { refTo } from "../../analysis/values/frame.ts";
import type { ScopeImport } from "../../catalog/key-facts.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { parameterCode, parameterCodes } from "./context.ts";
import { eventIdAt } from "./delivery.ts";
import type { Ingredient } from "./ingredients.ts";
import { bodyAround, turnsAround } from "./turns.ts";

/** The scope that a framework gives to a piece of work. */
export interface Scope {
  /** Undefined where the caller has to set one. */
  readonly code: string | undefined;
  /** It covers one call of the handler and its retries, so it also stands for all of that call's input. */
  readonly isOwn: boolean;
  /** What else the framework tells this work apart by. */
  readonly parts: readonly Ingredient[];
  readonly risks: readonly string[];
}

const REUSED = "A later run that is given the same id counts as a retry, and does not act.";
const SHARED = "If one run comes here twice with the same values, as in a loop over this step, it acts once.";
const BY_TYPE = "If other code calls this function twice for one job, the second call counts as a retry.";
const BY_EVENT = "Two events with one id and the same values count as one.";
const IMPORTED = "The function now throws when it is called outside its framework, as in a unit test.";

export function scopeAt(
  rewrite: Rewrite,
  handler: Handler | undefined,
  place: Node,
  fallback: ScopeImport | undefined,
): Scope {
  const parts: Ingredient[] = [];
  const imported = ({ from, name, scope, part }: ScopeImport, sign = from): string | undefined => {
    // The sign shows that the package is installed.
    if (!rewrite.file.text.includes(sign)) return undefined;
    const info = `${rewrite.imported(name, place, from)}()`;
    if (part) parts.push({ names: [part], code: `${info}.${part}` });
    return `${info}${scope}`;
  };
  if (!handler || (fallback && !handler.spec.scope)) {
    const code = fallback && imported(fallback);
    return { code, isOwn: false, parts, risks: code ? [IMPORTED] : [] };
  }

  const { spec } = handler;
  // A conversation is too wide to be a scope: it only keeps two conversations apart.
  const isNewestShape = inputSlotOf(handler) === (spec.input?.at(-1) ?? "0");
  const threadId = spec.thread && isNewestShape ? parameterCode(rewrite, handler, spec.thread, place) : undefined;
  if (threadId) parts.push({ names: ["threadId"], code: threadId });

  const ids = spec.scope && parameterCodes(rewrite, handler, spec.scope, place);
  const given = ids && (ids.length > 1 ? `\`${ids.map((id) => `\${${id}}`).join(":")}\`` : ids[0]);
  const code =
    given ?? (spec.scopeImport && imported(spec.scopeImport, spec.directive)) ?? (fallback && imported(fallback));
  if (!code) {
    const event = eventIdAt(rewrite, handler, place);
    return { code: event && `String(${event})`, isOwn: false, parts, risks: event ? [BY_EVENT] : [] };
  }

  need(!isRerunOnPurpose(rewrite, handler), "rerun");
  const isRegistered = spec.call ?? spec.subclass ?? spec.functionType;
  const risks = [spec.reusesScope && REUSED, spec.sharesScope && SHARED, given ? !isRegistered && BY_TYPE : IMPORTED];
  return {
    code: spec.scopeType && rewrite.style.isTypeScript ? `${code} as ${spec.scopeType}` : code,
    isOwn: !spec.sharesScope,
    parts,
    risks: risks.filter((risk) => typeof risk === "string"),
  };
}

/** Whether the file runs the handler more than once in one scope: through its framework, or by calling it. */
export function isRerunOnPurpose({ file }: Rewrite, { spec, fn }: Handler): boolean {
  if (indexOf(file).calls.some((call) => spec.rerunBy?.test(calleeName(call) ?? ""))) return true;
  const rerunsDone = (call: CallNode): boolean =>
    calleeName(call) === "retry" && stringOf(argumentsOf(call)[0]) === "completed";
  if (spec.rerunBy && indexOf(file).calls.some(rerunsDone)) return true;
  const names = mentionsOf(fn);
  const isMapped = (name: Node): boolean => {
    const outerCall = callTaking(name);
    return outerCall !== undefined && TAKES_EACH_ELEMENT.test(calleeName(outerCall) ?? "");
  };
  if (names.some(isMapped)) return true;
  const calls = names.flatMap((name) => callOn(name) ?? []);
  const repeats = (call: Node): boolean => turnsAround(refTo(call, fn), bodyAround(refTo(call, fn)).node).length > 0;
  return calls.length > 1 || calls.some((call) => contains(fn.node, call) || repeats(call));
}
