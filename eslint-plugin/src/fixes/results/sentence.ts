import { inputPathOf } from "../../analysis/handlers/handler.ts";
import type { VagueResult } from "../../analysis/results/vague-results.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { refTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { namesIn } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { piecesOf, type Piece } from "../../analysis/values/text.ts";
import { OPENS_WITH_COUNT } from "../../analysis/heuristics/outcomes.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { codeAt } from "./value-code.ts";

/** The words of a sentence, and the values that stand in it as they are. */
export function partsOf(sentence: Ref): Piece[] {
  const whole = soleExpression(sentence);
  if (whole?.node.type !== "TemplateLiteral") return piecesOf(sentence);
  const { quasis, expressions } = whole.node;
  return quasis.flatMap(({ value }, at) => {
    const hole = expressions[at];
    return hole ? [value.raw, refTo(hole, whole)] : [value.raw];
  });
}

/** Code for the count in "Replaced 3 lines". Any other count could mean that nothing changed, so it leaves no fix. */
export function countInSentence(rewrite: Rewrite, result: VagueResult, place: Node): string | undefined {
  const parts = result.answer.sentences.flatMap(partsOf);
  const isInput = (value: Ref): boolean => resolve(value).every((origin) => inputPathOf(result.handler, origin));
  const [count, ...others] = parts.filter((part, at): part is Ref => {
    const next = parts[at + 1];
    const isBeforePlural = typeof next === "string" && /^ (?!(is|was|has|as)\b)\w+(s\b|\(e?s\))/.test(next);
    return typeof part !== "string" && (isTally(part) || (isBeforePlural && !isInput(part)));
  });
  if (!count) return undefined;
  const [opening, second] = parts;
  need(
    typeof opening === "string" && OPENS_WITH_COUNT.test(opening) && second === count && isTally(count),
    "unclearCount",
  );
  const value = codeAt(rewrite, count, result.fn, place);
  need(value && others.length === 0 && !/\band\b/.test(result.answer.words), "unclearCount");
  return value.code;
}

/** A length, a counter that starts at zero, or a sum of such. */
function isTally(value: Ref): boolean {
  return resolve(value).some((origin) => {
    if (/^(length|size)$|count$/i.test(namesIn(origin.path).at(-1) ?? "")) return true;
    if (origin.kind !== "expression" || origin.path.length > 0) return false;
    const { ref } = origin;
    if (ref.node.type === "Literal") return ref.node.value === 0;
    return ref.node.type === "BinaryExpression" && /^[^"'`]*\.(length|size)\b[^"'`]*$/.test(sourceOf(ref));
  });
}
