import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { argumentsOf, calleeName, isCall, receiverOf, stringOf, unwrap } from "../syntax/nodes.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { callsIn, isCallStep, namesIn, type Origin } from "../values/origin.ts";
import { constantString, resolve, soleExpression } from "../values/resolve.ts";
import { piecesOf } from "../values/text.ts";
import { annotationOf } from "../values/variables.ts";

const UUID = "00000000-0000-4000-8000-000000000000";
const DIGEST_BYTES: Readonly<Record<string, number>> = {
  md5: 16,
  sha1: 20,
  sha224: 28,
  sha256: 32,
  sha384: 48,
  sha512: 64,
};
/** Stands for a part of any length. */
export const UNKNOWN_PART = "*";
const MAX_DEPTH = 4;

/** A key that the code could make: its written text, digests and UUIDs at their length, and `*` for the rest. */
export function specimenOf(key: Ref, depth = 0): string {
  const isCut = ({ node }: Ref, path: readonly unknown[]): boolean => {
    const call = unwrap(node);
    return (
      path.length === 0 && isCall(call) && /^(slice|substring|substr|replace(All)?|join)$/.test(calleeName(call) ?? "")
    );
  };
  const [origin, ...others] = resolve(key, [], { until: isCut }).filter(({ kind }) => kind !== "absent");
  if (!origin || others.length > 0 || depth > MAX_DEPTH) return UNKNOWN_PART;
  if (origin.kind === "parameter") {
    const isNumber = annotationOf(origin.fn.node.params[origin.index] ?? origin.fn.node)?.type === "TSNumberKeyword";
    return isNumber && namesIn(origin.path).every((name) => name === "toString") ? "1" : UNKNOWN_PART;
  }
  const [text] =
    origin.kind === "global" && origin.name === "String" && origin.path.length === 1 ? callsIn(origin.path) : [];
  const [value] = text ? argumentsOf(text.node) : [];
  if (text && value) return specimenOf(refTo(value, text), depth + 1);
  if (origin.kind !== "expression") return specimenOfCall(origin);
  const { ref } = origin;
  if (isCut(ref, origin.path)) return specimenOfCut(ref, depth);
  const inner = (node: Ref["node"]): string => specimenOf(refTo(node, ref), depth + 1);
  if (origin.path.length > 0) return UNKNOWN_PART;
  if (ref.node.type === "TemplateLiteral") {
    const { quasis, expressions } = ref.node;
    return quasis
      .map(({ value }, at) => (value.cooked ?? "") + (expressions[at] ? inner(expressions[at]) : ""))
      .join("");
  }
  if (ref.node.type === "BinaryExpression" && ref.node.operator === "+")
    return piecesOf(ref)
      .map((piece) =>
        typeof piece === "string" ? piece : piece.node === ref.node ? UNKNOWN_PART : specimenOf(piece, depth + 1),
      )
      .join("");
  return stringOf(ref.node) ?? UNKNOWN_PART;
}

function specimenOfCut(cut: Ref, depth: number): string {
  const call = unwrap(cut.node);
  const receiver = isCall(call) ? receiverOf(call) : undefined;
  if (!isCall(call) || !receiver) return UNKNOWN_PART;
  const [first, second] = argumentsOf(call).map((node) => soleExpression(refTo(node, cut))?.node);
  if (calleeName(call) === "join") {
    const list = soleExpression(refTo(receiver, cut));
    const separator = argumentsOf(call).length === 0 ? "," : stringOf(first);
    if (list?.node.type !== "ArrayExpression" || separator === undefined) return UNKNOWN_PART;
    const parts = list.node.elements.flatMap((node) =>
      node && node.type !== "SpreadElement" ? specimenOf(refTo(node, list), depth + 1) : [],
    );
    return parts.length === list.node.elements.length ? parts.join(separator) : UNKNOWN_PART;
  }
  const isPrefix =
    first?.type === "Literal" && first.value === 0 && second?.type === "Literal" && typeof second.value === "number";
  return isPrefix ? specimenOf(refTo(receiver, cut), depth + 1).slice(0, Number(second.value)) : UNKNOWN_PART;
}

function specimenOfCall(origin: Origin): string {
  const names = namesIn(origin.path);
  const [first, last] = [callsIn(origin.path)[0], origin.path.at(-1)];
  if (!first || !isCallStep(last) || !("name" in origin)) return UNKNOWN_PART;
  const textOf = (call: typeof last): string | undefined => {
    const [node] = argumentsOf(call.node);
    return node && constantString(refTo(node, call));
  };
  if (origin.name === RUNTIME_PACKAGE) {
    const [, , options] = argumentsOf(last.node);
    const hasOwnLength = options && resolve(refTo(options, last), ["maxLength"]).some(({ kind }) => kind !== "absent");
    return names.at(-1) === "intentKey" && !hasOwnLength ? UUID : UNKNOWN_PART;
  }
  if (names.at(-1) === "randomUUID" || (origin.name === "uuid" && /^v\d$/.test(names.at(-1) ?? ""))) return UUID;
  const bytes = origin.name === "crypto" && names.at(-1) === "digest" ? DIGEST_BYTES[textOf(first) ?? ""] : undefined;
  const perByte = { hex: 2, base64: 4 / 3, base64url: 4 / 3 }[textOf(last) ?? ""];
  return bytes && perByte ? "a".repeat(Math.ceil(bytes * perByte)) : UNKNOWN_PART;
}
