import { HOLDS_SENTENCE, HOLDS_VERDICT, SAYS_YES, SERIALISES, TELLS_OUTCOME } from "../heuristics/answers.ts";
import { SUCCESS_FLAG } from "../heuristics/failures.ts";
import { withoutEncoding } from "../operations/parts.ts";
import { argumentsOf, calleeName, isCall, isTrue, keyName, propertyNamed, stringOf, unwrap } from "../syntax/nodes.ts";
import type { Node } from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { trace } from "../values/flow.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { callsIn, namesIn, type Origin } from "../values/origin.ts";
import { resolve, select, soleExpression } from "../values/resolve.ts";
import { piecesOf, sketch } from "../values/text.ts";

/** An answer that does not say in data what changed. */
export interface VagueAnswer {
  readonly kind: "prose" | "bare" | "nothing";
  /** Whether it is wrapped in MCP's `{ content }`. */
  readonly isMcp: boolean;
  /** The expressions that hold its sentences. */
  readonly sentences: readonly Ref[];
  /** Their known words. */
  readonly words: string;
}

export const NO_ANSWER: VagueAnswer = { kind: "nothing", isMcp: false, sentences: [], words: "" };

/** Undefined where the answer has data, admits a failure by a flag, or cannot be traced. */
export function vagueAnswer(value: Ref): VagueAnswer | undefined {
  const origins = resolve(value);
  if (origins.length > 0 && origins.every(({ kind }) => kind === "absent")) return NO_ANSWER;
  const object = soleExpression(value);
  if (object?.node.type !== "ObjectExpression" || select(value, ["content", ELEMENT, "type"]).length === 0)
    return vagueValue(value);

  const isSet = (name: string): boolean =>
    resolve(value, [name]).some((origin) => origin.kind !== "absent" && !isLiteral(origin, false));
  const texts = select(value, ["content", ELEMENT, "text"]);
  const answers = texts.map(vagueValue);
  const [first] = answers;
  const hasOtherBlocks = select(value, ["content", ELEMENT]).length !== texts.length;
  if (
    speaksForItself(object.node) ||
    isSet("isError") ||
    isSet("structuredContent") ||
    !first ||
    answers.includes(undefined) ||
    hasOtherBlocks
  )
    return undefined;
  return {
    ...first,
    isMcp: true,
    sentences: answers.flatMap((one) => one?.sentences ?? []),
    words: answers.map((one) => one?.words).join(" "),
  };
}

/** An answer of a home-made framework, which has its outcome or its data beside the text. */
export const speaksForItself = (answer: Node): boolean => propertyNamed(answer, TELLS_OUTCOME) !== undefined;

const isLiteral = (origin: Origin, value: unknown): boolean =>
  origin.kind === "expression" && origin.ref.node.type === "Literal" && origin.ref.node.value === value;

function vagueValue(value: Ref): VagueAnswer | undefined {
  const words = proseIn(value);
  if (words !== undefined) return { kind: "prose", isMcp: false, sentences: [value], words };
  const [origin, ...others] = resolve(value);
  if (!origin || others.length > 0) return undefined;
  if (isLiteral(origin, true)) return { ...NO_ANSWER, kind: "bare" };
  const [call] = callsIn(origin.path);
  const encoded = origin.kind === "global" && origin.name === "JSON" && call ? argumentsOf(call.node)[0] : undefined;
  return bareSuccess(soleExpression(encoded && call ? refTo(encoded, call) : value));
}

function bareSuccess(object: Ref | undefined): VagueAnswer | undefined {
  if (object?.node.type !== "ObjectExpression") return undefined;
  const sentences: Ref[] = [];
  for (const entry of object.node.properties) {
    if (entry.type !== "Property") return undefined;
    const [name = "", value] = [keyName(entry), refTo(entry.value, object)];
    const sole = soleExpression(value)?.node;
    const isYes = (sole?.type === "Literal" && sole.value === true) || SAYS_YES.test(stringOf(sole) ?? "");
    if (HOLDS_VERDICT.test(name) && isYes) continue;
    if (!HOLDS_SENTENCE.test(name) || proseIn(value) === undefined) return undefined;
    sentences.push(value);
  }
  const words = sentences.map(proseIn).join(" ");
  return object.node.properties.length > 0 ? { kind: "bare", isMcp: false, sentences, words } : undefined;
}

/** The words of a value that is surely a sentence, or display lines, with no serialised data in it. */
function proseIn(value: Ref): string | undefined {
  const origins = resolve(value).filter(({ kind }) => kind !== "absent");
  if (origins.length === 0 || !origins.every(isBuiltAsText)) return undefined;
  let [words, hasData] = ["", false];
  trace(value, (origin) => {
    const node = origin.kind === "expression" ? origin.ref.node : undefined;
    hasData ||= callsIn(origin.path).some((call) => serialises(call.node));
    words +=
      node?.type === "TemplateLiteral"
        ? node.quasis.map((quasi) => quasi.value.cooked).join("*")
        : (stringOf(node) ?? "");
    words += node ? " " : "";
    return node !== undefined && /^(TemplateLiteral|BinaryExpression|ArrayExpression)$/.test(node.type);
  });
  return !hasData && /\p{L}{2}/u.test(words) && !/^\s*[{[<]/.test(words) ? words.trim() : undefined;
}

const serialises = (node: Node): boolean => isCall(node) && SERIALISES.test(calleeName(node) ?? "");

function isBuiltAsText(origin: Origin): boolean {
  if (origin.kind !== "expression") return false;
  const node = unwrap(origin.ref.node);
  if (node.type === "ArrayExpression") return namesIn(origin.path).includes("join");
  if (!namesIn(origin.path).every((name) => /^trim/.test(name))) return false;
  return (
    stringOf(node) !== undefined ||
    node.type === "TemplateLiteral" ||
    (node.type === "BinaryExpression" && node.operator === "+")
  );
}

/** Prose, a bare success, or an MCP result with no error flag, whatever its text. */
export function unflaggedAnswer(exit: Ref): VagueAnswer | undefined {
  const vague = vagueAnswer(exit);
  if (vague) return vague.kind === "nothing" ? undefined : vague;
  const texts = select(exit, ["content", ELEMENT, "text"]);
  const object = soleExpression(exit)?.node;
  const isFlagged = resolve(exit, ["isError"]).some(({ kind }) => kind !== "absent");
  if (texts.length === 0 || object?.type !== "ObjectExpression" || isFlagged || speaksForItself(object))
    return undefined;
  const words = texts.map(wordsOf);
  return words.includes(undefined)
    ? undefined
    : { kind: "prose", isMcp: true, sentences: texts, words: words.join(" ") };
}

/** What a text says. For JSON, a word if it tells of a failure, and otherwise nothing. */
function wordsOf(text: Ref): string | undefined {
  const encoded = withoutEncoding(text).filter((data) => data !== text);
  const isFailure = (data: Ref): boolean => {
    const flags = select(data, [SUCCESS_FLAG]).map((flag) => soleExpression(flag)?.node);
    return flags.length > 0
      ? flags.every((flag) => flag?.type === "Literal" && flag.value === false)
      : propertyNamed(soleExpression(data)?.node, "error") !== undefined;
  };
  return encoded.length === 0 ? sketch(piecesOf(text)) : encoded.every(isFailure) ? "Error" : undefined;
}

/** Whether an answer has a flag that is fixed to "it worked": in itself, or in its text as JSON. */
export const saysYes = (answer: Ref): boolean =>
  [answer, ...select(answer, ["content", ELEMENT, "text"])]
    .flatMap(withoutEncoding)
    .some((data) => select(data, [SUCCESS_FLAG]).some(({ node }) => isTrue(node)));
