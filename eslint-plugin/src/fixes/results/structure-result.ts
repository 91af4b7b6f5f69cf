import type { VagueResult } from "../../analysis/results/vague-results.ts";
import { catchesFor, endOfBlock, statementsOf } from "../../analysis/syntax/control.ts";
import { calleeOf, contains, endOf, isCall, propertyNamed, startOf, unwrap } from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { columnAt, lineStart, objectCode } from "../edit/style.ts";
import { deltaEntries } from "./delta.ts";
import type { Form } from "./forms.ts";
import { outcomeAt, type Outcome } from "./outcome.ts";
import { shapeOf } from "./shape.ts";

/** Stands for the old sentence, which stays where it is while the code around it is replaced. */
const SENTENCE = "\0";

/** Rewrites one answer of success, and gives what could go wrong. `named` holds the writes whose result has a name. */
export function structureResult(
  rewrite: Rewrite,
  result: VagueResult,
  form: Form,
  named: Set<object>,
): string | undefined {
  const { exit, answer, fn } = result;
  const isEnd = exit.node.type === "BlockStatement";
  const last = statementsOf(exit.node)?.at(-1);
  const place = isEnd ? endOfBlock(exit.node) : exit.node;
  const outcome = outcomeAt(rewrite, result, place, named);
  const { response, count, risk } = outcome;
  const delta = deltaEntries(rewrite, result, place);
  need(delta.length > 0 || count || (response && result.changes[0].does === "delete"), "noDelta");
  if (answer.sentences.length > 1) {
    addBesideBlocks(rewrite, result, outcome, delta);
    return risk;
  }

  const sentence = answer.sentences[0] && sentenceIn(exit, answer.sentences[0]);
  const { target, open, close } = shapeOf(rewrite, result, form, sentence, outcome);
  const indent = isEnd && last ? rewrite.indentOf(last) : rewrite.indentOf(target);
  const call = resultCall(rewrite, outcome, place);
  const inner = indent + rewrite.style.indent;
  const entries = [
    ...(count ? [`changed: ${count}`] : []),
    ...(delta.length > 0 ? [`delta: ${objectCode(delta, rewrite.style, inner, inner.length + "delta: ".length)}`] : []),
    ...(sentence ? [`message: ${SENTENCE}`] : []),
  ];
  const used =
    columnAt(rewrite.file.text, startOf(place)) +
    open.length +
    call.length +
    (sentence ? endOf(sentence) - startOf(sentence) : 0);
  const details =
    entries.length > 0 ? call + objectCode(entries, rewrite.style, indent, used) : call.replace(/, $/, "");
  const code = `${open}${details})${close}`;

  if (isEnd) {
    need(last && catchesFor(last, fn.node).length === 0, "caught");
    rewrite.addAfter(last, `return ${code}`);
  } else if (exit.node.type === "ReturnStatement")
    rewrite.replaceRange(startOf(target), endOf(target), `return ${code}${rewrite.style.semicolon}`);
  else if (!sentence) rewrite.replace(target, code);
  else replaceAround(rewrite, target, sentence, code);
  return risk;
}

const resultCall = (rewrite: Rewrite, { response }: Outcome, place: Node): string =>
  response ? `${rewrite.imported("httpResult", place)}(${response}, ` : `${rewrite.imported("succeeded", place)}(`;

/** An answer of several text blocks gains one more. Given `structuredContent`, some clients would hide the others. */
function addBesideBlocks(rewrite: Rewrite, result: VagueResult, outcome: Outcome, delta: string[]): void {
  const object = unwrap(result.exit.node);
  need(
    result.answer.isMcp &&
      result.handler.spec.result !== "text" &&
      object.type === "ObjectExpression" &&
      !result.fn.node.returnType,
    "answerForm",
  );
  const { count, mayBeRefused } = outcome;
  need(!mayBeRefused, "unchecked");
  need(delta.length > 0, "noDelta");
  const content = propertyNamed(object, "content")?.value;
  need(content?.type === "ArrayExpression", "answerForm");
  const last = content.elements.at(-1);
  need(last, "answerForm");

  const { style } = rewrite;
  const indent = rewrite.indentOf(last);
  const [second, third] = [indent + style.indent, indent + style.indent.repeat(2)];
  const entries = [
    ...(count ? [`changed: ${count}`] : []),
    `delta: ${objectCode(delta, style, third, third.length + "delta: ".length)}`,
  ];
  const head = `text: JSON.stringify(${resultCall(rewrite, outcome, object)}`;
  const type = propertyNamed(content.elements[0] ?? undefined, "type");
  need(type, "answerForm");
  const text = `${head}${objectCode(entries, style, second, second.length + head.length)}))`;
  const block = objectCode([rewrite.source(type), text], style, indent, indent.length);
  const isOnOwnLine = startOf(last) - lineStart(rewrite.file.text, startOf(last)) === indent.length;
  rewrite.insert(endOf(last), `,${isOnOwnLine ? style.newline + indent : " "}${block}`);
}

/** The sentence as the exit writes it, also where it is the argument of a helper like `asText(…)`. */
function sentenceIn(exit: Ref, sentence: Ref): Node {
  const until = (ref: Ref): boolean => ref.frame === exit.frame && contains(exit.node, ref.node);
  const [origin, ...others] = resolve(sentence, [], { until });
  need(
    origin?.kind === "expression" && origin.path.length === 0 && others.length === 0 && until(origin.ref),
    "answerForm",
  );
  return origin.ref.node;
}

function replaceAround(rewrite: Rewrite, target: Node, sentence: Node, code: string): void {
  const [before = "", after = ""] = code.split(SENTENCE);
  const isShorthand = target === sentence && sentence.parent?.type === "Property" && sentence.parent.shorthand;
  rewrite.replaceRange(
    startOf(target),
    startOf(sentence),
    isShorthand ? `${rewrite.source(sentence)}: ${before}` : before,
  );
  rewrite.replaceRange(endOf(sentence), endOf(target), after);
  const wrapper = unwrap(target);
  if (target !== sentence && isCall(wrapper)) rewrite.drop(calleeOf(wrapper));
}
