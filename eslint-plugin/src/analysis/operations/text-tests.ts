// Tests of a string that is known in part, as when one helper routes every request by its path.
import { argumentsOf, calleeName, isCall, receiverOf, stringOf, unwrap, type Node } from "../syntax/nodes.ts";
import { refTo, remembered, type Ref } from "../values/frame.ts";
import { isCallStep, type Path } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";

/** How a string starts and ends. Either may be empty. */
interface Ends {
  readonly start: string;
  readonly end: string;
}

/** Whether the test is sure to fail: `path.startsWith("/admin")`, or `/^\/users\/\d+\/send$/.test(path)`. */
export function cannotMatch(test: Ref): boolean {
  const { node } = test;
  const [receiver, [argument, other]] = isCall(node) ? [receiverOf(node), argumentsOf(node)] : [undefined, []];
  if (!isCall(node) || !receiver || !argument || other) return false;
  const method = calleeName(node);
  const [subject, wanted] =
    method === "test" ? [argument, endsOfPattern(receiver)] : [receiver, askedBy(method, argument)];
  const actual = wanted && endsOf(refTo(subject, test));
  if (!wanted || !actual) return false;
  const startsAlike = actual.start.startsWith(wanted.start) || wanted.start.startsWith(actual.start);
  return !startsAlike || !(actual.end.endsWith(wanted.end) || wanted.end.endsWith(actual.end));
}

function askedBy(method: string | undefined, argument: Node): Ends | undefined {
  if (method === "match") return endsOfPattern(argument);
  const text = stringOf(argument);
  if (text === undefined) return undefined;
  return method === "startsWith"
    ? { start: text, end: "" }
    : method === "endsWith"
      ? { start: "", end: text }
      : undefined;
}

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|[^]/g;
const isPlain = (token: string): boolean => /^([\w/:-]|\\[^\w])$/.test(token);

/** The plain text after `^` and before `$`. The pattern is the user's, so it is read and never run. */
function endsOfPattern(code: Node): Ends | undefined {
  const node = unwrap(code);
  if (node.type !== "Literal" || !("regex" in node) || /[im]/.test(node.regex.flags)) return undefined;
  const tokens = node.regex.pattern.match(TOKEN) ?? [];
  let depth = 0;
  const hasChoice = tokens.some(
    (token) => (depth += token === "(" ? 1 : token === ")" ? -1 : 0) === 0 && token === "|",
  );
  if (hasChoice || tokens.some((token) => /^\\[ckpPux\d]$/.test(token))) return undefined;
  const textOf = (plain: readonly string[]): string => plain.map((token) => token.at(-1)).join("");
  const afterStart = tokens.findIndex(
    (token, at) => at > 0 && (!isPlain(token) || /^[*?{]$/.test(tokens[at + 1] ?? "")),
  );
  const beforeEnd = tokens.findLastIndex((token, at) => at < tokens.length - 1 && !isPlain(token));
  return {
    start: tokens[0] === "^" ? textOf(tokens.slice(1, afterStart < 0 ? undefined : afterStart)) : "",
    end: tokens.at(-1) === "$" ? textOf(tokens.slice(beforeEnd + 1, -1)) : "",
  };
}

const endsOf = remembered((ref: Ref): Ends | undefined => {
  const [origin, other] = resolve(ref);
  if (origin?.kind !== "expression" || other) return undefined;
  const { node } = origin.ref;
  const whole = stringOf(node);
  const quasis = node.type === "TemplateLiteral" ? node.quasis.map(({ value }) => value.cooked ?? "") : [];
  const parts = whole === undefined ? quasis : [whole];
  if (parts.length === 0 || (origin.path.length > 0 && !dropsQuery(origin.path))) return undefined;
  const cut = origin.path.length > 0 ? parts.findIndex((part) => part.includes("?")) : -1;
  const kept = cut < 0 ? parts : parts.slice(0, cut + 1).map((part) => part.split("?")[0] ?? "");
  return { start: kept[0] ?? "", end: kept.at(-1) ?? "" };
});

/** `.split("?")[0]` */
const dropsQuery = ([method, call, index, ...rest]: Path): boolean =>
  method === "split" &&
  isCallStep(call) &&
  stringOf(argumentsOf(call.node)[0]) === "?" &&
  index === "0" &&
  rest.length === 0;
