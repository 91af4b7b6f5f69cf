import { SDKS } from "../../catalog/all.ts";
import { sdksOfGlobal, sdksOfPackage } from "../../catalog/index.ts";
import { NAMES_SLOT } from "../keys/candidates.ts";
import { sdksNamedIn } from "../operations/api.ts";
import { packageName } from "../values/modules.ts";
import { DISTINCTIVE } from "./distinctive.ts";
import { linksIn, type Link } from "./links.ts";
import {
  ANYTHING,
  ANY_METHOD,
  NOTHING,
  OF_HTTP_METHOD,
  canAct,
  mayAct,
  reachOfClients,
  reachOfMethod,
} from "./reach.ts";
import type { Reach } from "./reach.ts";
import { wordFinder } from "./word-finder.ts";

// What a file's words alone tell. Each test errs towards yes: a file is passed over only where all say no.

export interface Signs {
  readonly reach: Reach;
  /** The modules that it imports, but for the catalog's. */
  readonly links: readonly Link[];
  /** Whether it holds a word of this kind. Most are a sign only in some company, which is looked for afterwards. */
  has(kind: Kind, company?: RegExp): boolean;
}

const KINDS = {
  effect: /idempoten|^paypal$|child_process|execa/i,
  stream: /^(stdin|stdout|createReadStream|net)$/,
  sql: /^(insert|replace|update|delete)$/i,
  httpMethod: /^(post|put|patch|delete)$/i,
  tool: /tool(base|handler)?$|input_?schema|CreateAction|RequestHandler|__decorate/i,
  toolCall: /^(handle|execute|run|call|dispatch|invoke|process)\w*Tool/,
  description: /^description$/,
  content: /^content$/,
  entry: /webhook|cron|^(step|handler|scheduled|GET|POST|PUT|PATCH|DELETE)$/i,
  entryPoint:
    /^(Records|(Message)?batch|constructEvent\w*|CRON_SECRET|signature|hmac|verifySignatureAppRouter|temporalio|tool_(calls|use)|function_call)$/i,
  turn: /^(on(Step)?Finish|fetch|generate(Text|Object)|completions|messages|responses)$/,
  context:
    /catch|retr[yi]|attempt|backoff|uuid|random|nanoid|ulid|cuid|timeout|deadline|interrupt|^(now|json|then|race|tools|require)$/i,
  slot: NAMES_SLOT,
  loop: /^(forEach|map)$/,
  maker: /(id|key)$/i,
} as const;
export type Kind = keyof typeof KINDS;

const BITS = Object.fromEntries(Object.keys(KINDS).map((kind, at) => [kind, 1 << at])) as Record<Kind, number>;

const SQL_WRITE = /\b(insert|replace)\b[^;]{0,12}\binto\b|\bupdate\s[^;]{0,99}\sset\s|\bdelete\s+from\b/i;
const QUOTED_HTTP_METHOD = /["'`](post|put|patch|delete)["'`]/i;
/** Not the program's own output, nor a prompt's input. */
const READ_STREAM = /(?<!process\.)\bstdout\b|(?<!input: (process\.)?)\bstdin\b|createReadStream|net["']/;
const TAKES_CHUNKS = /\.on\(\s*["'`]data|for await/;
const ATOMIC_WRITER = /^(write-file-atomic|surefoot-runtime)$/;

/** Most words are of no kind, which two tests show. A client's name may have a prefix or a suffix. */
const OF_ANY_KIND = new RegExp(
  [
    ...Object.values(KINDS).map(({ source }) => source),
    ...SDKS.filter(canAct).flatMap(({ clientNames }) => clientNames?.source.replace(/[$^]|.*\\\.|\\w\+/g, "") ?? []),
  ].join("|"),
  "i",
);
const ANY_NAME = new RegExp([ANY_METHOD, ...DISTINCTIVE.map(({ name }) => name)].map(({ source }) => source).join("|"));

interface Word {
  readonly word: string;
  readonly kinds: number;
  /** Whether any of the following says something. */
  readonly mayWrite: boolean;
  readonly asClient: Reach;
  readonly asMethod: Reach;
  readonly companies: readonly (readonly RegExp[])[];
}

const wordsOfNote = wordFinder((word): Word | undefined => {
  // A `Request` does nothing until it is fetched.
  const globals = word === "Request" ? [] : sdksOfGlobal(word);
  const [isOfKind, isName] = [OF_ANY_KIND.test(word), ANY_NAME.test(word)];
  if (globals.length === 0 && !isOfKind && !isName) return undefined;
  let kinds = 0;
  for (const kind in isOfKind ? KINDS : {}) if (KINDS[kind as Kind].test(word)) kinds |= BITS[kind as Kind];
  const asClient = reachOfClients([...globals, ...sdksNamedIn(["config", word, "method"])]);
  return {
    word,
    kinds,
    mayWrite: isName || asClient !== NOTHING,
    asClient,
    asMethod: isName ? reachOfMethod(word) : NOTHING,
    companies: isName ? DISTINCTIVE.filter(({ name }) => name.test(word)).map(({ company }) => company) : [],
  };
});

/** Once a file is seen to act, nothing else about it matters. */
const ACTS: Signs = { reach: ANYTHING, links: [], has: () => true };

export function signsIn(text: string): Signs {
  let [seen, reach] = [0, NOTHING];
  for (const { word, kinds, mayWrite, asClient, asMethod, companies } of wordsOfNote(text)) {
    seen |= kinds;
    if (!mayWrite) continue;
    reach |= asMethod;
    if (asClient !== NOTHING && isUsedAsCode(word, text)) reach |= asClient;
    if (
      companies.length > 0 &&
      isUsedAsMethod(word, text) &&
      companies.some((all) => all.every((one) => one.test(text)))
    )
      return ACTS;
    if (mayAct(reach)) return ACTS;
  }
  const links: Link[] = [];
  for (const link of linksIn(text)) {
    const ofPackage = link.specifier.startsWith(".") ? undefined : reachOfPackage(link.specifier);
    if (ofPackage === undefined) links.push(link);
    else if (ofPackage !== NOTHING) reach |= ofPackage;
  }
  const has = (kind: Kind, company?: RegExp): boolean => (seen & BITS[kind]) !== 0 && (company?.test(text) ?? true);
  if (has("httpMethod", QUOTED_HTTP_METHOD)) reach |= OF_HTTP_METHOD;
  if (has("effect") || (has("stream", READ_STREAM) && TAKES_CHUNKS.test(text)) || has("sql", SQL_WRITE))
    reach |= ANYTHING;
  return { reach, links, has };
}

const byPackage = new Map<string, Reach | undefined>();

/** Undefined for a module that is not in the catalog. */
function reachOfPackage(specifier: string): Reach | undefined {
  if (!byPackage.has(specifier)) {
    const name = packageName(specifier);
    const sdks = sdksOfPackage(name);
    byPackage.set(specifier, ATOMIC_WRITER.test(name) ? ANYTHING : sdks.length > 0 ? reachOfClients(sdks) : undefined);
  }
  return byPackage.get(specifier);
}

/** Whether `test` holds for some whole mention of a word. */
function someMention(word: string, text: string, test: (start: number, end: number) => boolean): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const end = at + word.length;
    if (!/[\w$]/.test(text.charAt(at - 1) + text.charAt(end)) && test(at, end)) return true;
  }
  return false;
}

/** Unlike a word in a sentence or in a file's name. */
const isUsedAsCode = (word: string, text: string): boolean =>
  someMention(word, text, (_, end) => /^(?!-| (?!as |satisfies )[A-Za-z])/.test(text.slice(end, end + 12)));

/** Called on something, or taken out of it by destructuring. */
const isUsedAsMethod = (word: string, text: string): boolean =>
  someMention(word, text, (start, end) => {
    const before = text.slice(Math.max(0, start - 80), start).trimEnd();
    const after = text.slice(end, end + 200);
    return before.endsWith(".")
      ? /^\s*[.(<?!]/.test(after) && !/\bObject\.$/.test(before.slice(-8))
      : /[{,]/.test(before.slice(-1)) && /^\s*([,:][^{}]*)?\}\s*[=):]/.test(after);
  });
