import { SDKS } from "../../catalog/all.ts";
import { ENTRY_POINT_SIGN } from "../../catalog/entry-points.ts";
import { MAY_OWE_ANSWER } from "../actions/waiting-functions.ts";
import { RUNS_TOOL } from "../handlers/home-made.ts";
import { mayReadFiles, mayWriteFiles, type Reach } from "./reach.ts";
import type { Signs } from "./signs.ts";

// The parts that a file could play in a fault, judged by its words.

const HANDLERS = SDKS.flatMap(({ handlers = [] }) => handlers).filter((spec) => spec.exportsOf ?? spec.directive);
const NAMES_TOOL =
  /tool(base|handler)?(\s*[<({):]| as | extends | implements )|input_?schema|CreateAction|RequestHandler|__decorate/i;
/** As the key of a member, unlike a call that starts a statement. */
const RUNS_TOOL_KEY = new RegExp(`([{,/]|//.{0,200}|async)\\s*["']?${RUNS_TOOL.source.slice(1, -1)}["']?\\s*[:(,}<]`);
const MCP_CONTENT = /\bcontent["']?\s*:\s*\[/;

/** Some faults of a tool need no effect that is known. */
export const mayDeclareHandler = (path: string, text: string, signs: Signs): boolean =>
  signs.has("tool", NAMES_TOOL) ||
  signs.has("entry", /webhook|cron/i) ||
  signs.has("toolCall", /\bswitch\b|name ===? /i) ||
  signs.has("entryPoint", ENTRY_POINT_SIGN) ||
  (signs.has("description", /schema|param|args|input/i) && RUNS_TOOL_KEY.test(text)) ||
  (signs.has("content", MCP_CONTENT) && /\breturn\b|=>\s*\(/.test(text)) ||
  HANDLERS.some(({ exportsOf, directive }) => exportsOf?.test(path) || (directive && text.includes(directive)));

const mayLetGo = (signs: Signs): boolean => signs.has("entry") || signs.has("loop", /\(\s*async|forEach\([\w.]+\)/);

/** Whether it could retry, make a key, name a state file, let a promise go, set a deadline or gather tools. */
export const mayGiveContext = (text: string, signs: Signs): boolean =>
  signs.has("context") ||
  signs.has("slot") ||
  mayLetGo(signs) ||
  signs.has("turn", MAY_OWE_ANSWER) ||
  signs.has("maker", /(id|key)\(\)/i) ||
  /\bimport\s*\(/.test(text);

/** Outside a handler, a file matters only if it is loaded and saved, holds JSON, or is written with nobody waiting. */
export function mayMisuseFiles(text: string, signs: Signs, reach: Reach): boolean {
  const [reads, writes] = [mayReadFiles(reach), mayWriteFiles(reach)];
  if (!reads && !writes) return false;
  return (
    (reads && writes) ||
    /\w\.json["'`]/.test(text) ||
    (reads ? /\bparse\b|read(Json|JSON)/.test(text) : mayLetGo(signs) || /(write|output)(File|Json|JSON)/.test(text))
  );
}
