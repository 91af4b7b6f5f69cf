import { wordsIn } from "../../catalog/words.ts";
import { ARITHMETIC } from "../heuristics/outcomes.ts";
import { attached } from "../attached.ts";
import { branchAt } from "../handlers/branches.ts";
import { handlersIn } from "../handlers/find.ts";
import { definedValues, type Handler } from "../handlers/handler.ts";
import { BOOKS, SAYS_IT_SPENDS, harmOfAction, type Harm } from "../heuristics/harm.ts";
import { BEFORE_THE_VERB, NAMED_AFTER_FACTORY, RUNS_ANY_COMMAND } from "../heuristics/tools.ts";
import { ASKS, ONLY_SOUNDS_LIKE_READING, READ_VERB, WRITE_VERB } from "../heuristics/verbs.ts";
import { operationsIn } from "../operations/reach.ts";
import { argumentsOf, callOn, declaredName, functionAround, isTrue } from "../syntax/nodes.ts";
import { fileFrame, refTo, type Ref } from "../values/frame.ts";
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
  if (hints.some(({ node }) => isTrue(node))) return "reads";
  const isDestructive = definedValues(handler, "annotations", "destructiveHint").some(({ node }) => isTrue(node));
  if (branch === undefined && (isDestructive || asksPerson(handler))) return "writes";
  // Among the actions of a tool that only looks, `book` is a noun.
  if (branch && BOOKS.test(branch) && purposeByDescription(handler) === "reads") return "reads";
  for (const name of [branch, ownName(handler)]) {
    const words = wordsIn(name ?? "");
    if (ARITHMETIC.test(words.join(" "))) return "reads";
    if (RUNS_ANY_COMMAND.test(words.join(" "))) return "writes";
    if (words.length > 0 && words[0] === actNamedFirst(handler)) return "writes";
    const verb = words.find((word) => READ_VERB.test(word) || WRITE_VERB.test(word));
    if (verb && ONLY_SOUNDS_LIKE_READING.test(words.slice(words.indexOf(verb)).join(" "))) continue;
    // "get or create" writes, but in "get post" the second word is a noun.
    const alsoWrites = words.some((word, at) => WRITE_VERB.test(word) && /^(or|and)$/.test(words[at - 1] ?? ""));
    if (verb) return WRITE_VERB.test(verb) || alsoWrites ? "writes" : "reads";
  }
  return purposeByDescription(handler);
}

/** To ask a database or a model is to read. A tool that does its asking by a message has sent one. */
const asksPerson = (handler: Handler): boolean =>
  [ownName(handler) ?? "", openingOf(handler)].some((text) => ASKS.test(wordsIn(text)[0] ?? "")) &&
  operationsIn(handler.fn).every(({ does }) => does !== "model") &&
  operationsIn(handler.fn).some(({ known }) => known?.spec.consequence === "message");

/** The start of a tool's description, from its verb on. */
function openingOf(handler: Handler): string {
  const [description = describingArgument(handler)] = definedValues(handler, "description");
  const [start] = description ? piecesOf(description) : [];
  return typeof start === "string" ? start.slice(0, 120).replace(BEFORE_THE_VERB, "") : "";
}

/** "Email the price list" shows that the `email` of `email_price_list` is its verb. */
function actNamedFirst(handler: Handler): string | undefined {
  const [first = "", next = ""] = wordsIn(openingOf(handler));
  const harm = /^(an?|the)$/.test(next) ? harmOfAction(first) : undefined;
  return harm && harm !== "none" ? first : undefined;
}

/** The second argument of `server.tool("name", "Does this.", schema, fn)`. */
function describingArgument({ declaration }: Handler): Ref | undefined {
  const call = callOn(declaration.node);
  const [, second, third] = call ? argumentsOf(call) : [];
  return second && third ? refTo(second, declaration) : undefined;
}

/** What the name of a tool, or else its description, says that a second call would do. */
export function statedHarm(handler: Handler, ref: Ref): Harm | "none" | undefined {
  if (handler.spec.kind !== "tool") return undefined;
  const [branch, own = ""] = [branchAt(handler, ref)?.name, ownName(handler)];
  if (!branch && asksPerson(handler)) return "message";
  // The `create` of a tool `orders` is named by both.
  const byName = branch
    ? (harmOfAction(branch, true) ?? harmOfAction(`${branch} ${own}`, true))
    : harmOfAction(own, true);
  if (byName ?? branch) return byName;
  const withoutProduct = harmOfAction(nameWithinSet(handler), true);
  if (withoutProduct) return withoutProduct;
  if (SAYS_IT_SPENDS.test(openingOf(handler)) && statedPurpose(handler, ref) === "writes") return "money";
  const [verb = "", ...objects] = wordsIn(openingOf(handler).split(/[.,;:(\n]| (?:that|which|when|so) /)[0] ?? "");
  const told = objects.filter((word) => !/^(an?|the|new|one|single)$/.test(word)).slice(0, MAX_WORDS_TOLD);
  return harmOfAction([verb.replace(/(?<!s)s$/, ""), ...told].join(" "));
}

const MAX_WORDS_TOLD = 5;
const MIN_TOOLS_OF_SET = 3;

/** `task create` for `acme_task_create`, where the names of the file's tools all start with their product's. */
function nameWithinSet({ name = "", declaration }: Handler): string {
  const [product, ...rest] = wordsIn(name);
  const names =
    rest.length > 1
      ? handlersIn(fileFrame(declaration.frame.world, declaration.frame.file)).flatMap((one) => one.name ?? [])
      : [];
  return names.filter((other) => wordsIn(other)[0] === product).length >= MIN_TOOLS_OF_SET ? rest.join(" ") : "";
}

/** "Fetches the latest prices": a description that starts with a verb. */
export function purposeByDescription(handler: Handler): Purpose {
  const [word = "", ...rest] = wordsIn(openingOf(handler));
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
  const rest = isFactoryName ? NAMED_AFTER_FACTORY.exec(name ?? "")?.[1] : undefined;
  const namesTool = (word: string): boolean => word === "tool" || READ_VERB.test(word) || WRITE_VERB.test(word);
  return rest && wordsIn(rest).some(namesTool) ? rest : name;
}
