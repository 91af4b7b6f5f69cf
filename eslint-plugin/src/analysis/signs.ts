import { SDKS } from "../catalog/all.ts";
import { sdksOfGlobal, sdksOfPackage } from "../catalog/index.ts";
import type { CallSpec, Sdk } from "../catalog/types.ts";
import { NAMES_SLOT } from "./keys/candidates.ts";
import { sdksNamedIn } from "./operations/api.ts";
import { packageName } from "./values/modules.ts";
import { wordFinder } from "./word-kinds.ts";

// What a file's words alone tell. Each test errs towards yes: a file is passed over only where all say no.

export interface Signs {
  /** It could write something, or give a client that does. */
  readonly effect: boolean;
  /** It could declare a handler. Some faults of a tool need no effect that is known. */
  readonly handler: boolean;
  /** It could retry, make a key, name a state file, let a promise go, set a deadline or gather tools. */
  readonly context: boolean;
  readonly specifiers: readonly string[];
}

const isWrite = ({ does }: CallSpec): boolean => !/^(read|model|person|wait|work)$/.test(does);
const writes = ({ calls = [] }: Sdk): boolean => calls.some(isWrite);
const acts = (sdk: Sdk): boolean => writes(sdk) || !!sdk.handlers?.some(({ kind }) => kind !== "tool");
const HANDLERS = SDKS.flatMap(({ handlers = [] }) => handlers);

/** The last fixed name of each call that tells of a write on any client. SQL shows in its text instead. */
const WRITING_NAME = new RegExp(
  SDKS.flatMap(({ calls = [] }) => calls)
    .filter((spec) => spec.distinctive && spec.does !== "sql" && isWrite(spec))
    .map(({ match }) => match.source.replace(/\$$/, "").split(/\\\.\)?/))
    .map((names) => `^${names.findLast((name) => !name.endsWith("\\w+"))}$`)
    .join("|"),
);
const SQL_WRITE = /\b(insert|replace)\b[^;]{0,12}\binto\b|\bupdate\s[^;]{0,99}\sset\s|\bdelete\s+from\b/i;

/** The words that matter. Most are a sign only in some company, which is looked for once one of them has been seen. */
const KINDS = {
  effect: /idempoten|^paypal$|child_process|execa|^stdin$/i,
  stdout: /^stdout$/,
  sql: /^(insert|replace|update|delete)$/i,
  handler: /tool(base|handler)?$|input_?schema|CreateAction|RequestHandler|__decorate|webhook|cron/i,
  toolCall: /Tool/,
  description: /^description$/,
  content: /^content$/,
  context:
    /catch|retr[yi]|attempt|backoff|uuid|random|nanoid|ulid|cuid|timeout|deadline|interrupt|^(now|json|then|race|step|handler|scheduled|tools|require|GET|POST|PUT|PATCH|DELETE)$/i,
  loop: /^(forEach|map)$/,
  maker: /(id|key)$/i,
} as const;
type Kind = keyof typeof KINDS | "client" | "method";

const CLIENTS = SDKS.filter(writes).flatMap(({ clientNames }) => clientNames ?? []);
/** Most words are of no kind, which one test shows. A client's name may have a prefix or a suffix. */
const OF_ANY_KIND = new RegExp(
  [...Object.values(KINDS), WRITING_NAME, NAMES_SLOT, ...CLIENTS]
    .map(({ source }, at, all) =>
      at < all.length - CLIENTS.length ? source : source.replace(/[$^]|.*\\\.|\\w\+/g, ""),
    )
    .join("|"),
  "i",
);

const wordsOfNote = wordFinder((word): { word: string; kinds: Kind[] } | undefined => {
  // A `Request` does nothing until it is fetched.
  const globals = word === "Request" ? [] : sdksOfGlobal(word);
  if (globals.length === 0 && !OF_ANY_KIND.test(word)) return undefined;
  const kinds = Object.entries(KINDS).flatMap(([kind, pattern]) => (pattern.test(word) ? (kind as Kind) : []));
  if ([...globals, ...sdksNamedIn(["config", word, "method"])].some(writes)) kinds.push("client");
  if (WRITING_NAME.test(word)) kinds.push("method");
  if (NAMES_SLOT.test(word)) kinds.push("context");
  return kinds.length > 0 ? { word, kinds } : undefined;
});

const SPECIFIER = /\b(?:from|import|_*require)(?:[\s(]|\/\*[^]*?\*\/|\/\/.*\n)*["'`]([^"'`\n]+)/g;

export function signsIn(path: string, text: string): Signs {
  const seen = new Set<Kind>();
  let namesEffect = false;
  for (const { word, kinds } of wordsOfNote(text)) {
    for (const kind of kinds) seen.add(kind);
    namesEffect ||=
      (kinds.includes("client") && isFollowedBy(word, CODE, text)) ||
      (kinds.includes("method") && isUsedAsMethod(word, text));
  }
  const specifiers = Array.from(text.matchAll(SPECIFIER), (match) => match[1] ?? "");
  const has = (kind: Kind, company: RegExp): boolean => seen.has(kind) && company.test(text);
  return {
    specifiers,
    effect:
      seen.has("effect") ||
      specifiers.some((specifier) => sdksOfPackage(packageName(specifier)).some(acts)) ||
      namesEffect ||
      has("stdout", /(?<!process\.)stdout\b/) ||
      has("sql", SQL_WRITE),
    handler:
      has(
        "handler",
        /tool(base|handler)?(\s*[<({):]| as | extends | implements )|input_?schema|CreateAction|RequestHandler|__decorate|webhook|cron/i,
      ) ||
      has("toolCall", /\bswitch\b/) ||
      has("description", /schema|param|args|input/i) ||
      has("content", /["'`]text["'`]/) ||
      HANDLERS.some(({ exportsOf, directive }) => exportsOf?.test(path) || (directive && text.includes(directive))),
    context:
      seen.has("context") || has("loop", /\(\s*async/) || has("maker", /(id|key)\(\)/i) || /\bimport\s*\(/.test(text),
  };
}

/** Unlike a word in a sentence or in a file's name. */
const CODE = /^(?![\w$-]| (?!as |satisfies )[A-Za-z])/;

function isFollowedBy(word: string, next: RegExp, text: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const end = at + word.length;
    if (!/[\w$]/.test(text.charAt(at - 1)) && next.test(text.slice(end, end + 80))) return true;
  }
  return false;
}

/** Called on something, or taken out of it by destructuring. */
function isUsedAsMethod(word: string, text: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const [before, after] = [
      text.slice(Math.max(0, at - 80), at),
      text.slice(at + word.length, at + word.length + 200),
    ];
    if (
      /\.\s*$/.test(before)
        ? /^\s*[.(<?!]/.test(after)
        : /[{,]\s*$/.test(before) && /^\s*([,:][^{}]*)?\}\s*[=):]/.test(after)
    )
      return true;
  }
  return false;
}
