import { isAssumed } from "../../analysis/results/changes.ts";
import type { VagueResult } from "../../analysis/results/vague-results.ts";
import { catchesFor, endOfBlock, statementsOf } from "../../analysis/syntax/control.ts";
import { calleeOf, contains, endOf, isCall, propertyNamed, startOf, unwrap } from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { columnAt, objectCode } from "../edit/style.ts";
import type { Description, Fix } from "../fix.ts";
import { deltaEntries } from "./delta.ts";
import { outcomeAt } from "./outcome.ts";
import { mayHaveFixedForm, shapeOf } from "./shape.ts";

export function structureResult(result: VagueResult): Fix[] {
  return mayHaveFixedForm(result.handler) || result.changes.some(isAssumed)
    ? []
    : attempt(result.exit.frame, (rewrite) => write(rewrite, result));
}

const TITLE = "Say in data what changed";

/** Stands for the old sentence, which stays where it is while the code around it is replaced. */
const SENTENCE = "\0";

function write(rewrite: Rewrite, result: VagueResult): Description {
  const { exit, answer, fn } = result;
  const isEnd = exit.node.type === "BlockStatement";
  const last = statementsOf(exit.node)?.at(-1);
  const place = isEnd ? endOfBlock(exit.node) : exit.node;
  if (answer.sentences.length > 1) return addBesideBlocks(rewrite, result);
  const sentence = answer.sentences[0] && sentenceIn(exit, answer.sentences[0]);

  const delta = deltaEntries(rewrite, result, place);
  const { response, count } = outcomeAt(rewrite, result, place);
  need(delta.length > 0 || count);

  const { target, open, close } = shapeOf(rewrite, result, sentence, response);
  const indent = isEnd && last ? rewrite.indentOf(last) : rewrite.indentOf(target);
  const call = `${rewrite.imported(response ? "httpResult" : "succeeded", place)}(${response ? `${response}, ` : ""}`;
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
  const code = `${open}${call}${objectCode(entries, rewrite.style, indent, used)})${close}`;

  if (isEnd) {
    need(last && catchesFor(last, fn.node).length === 0);
    rewrite.addAfter(last, `return ${code}`);
  } else if (target.type === "ReturnStatement")
    rewrite.replaceRange(startOf(target), endOf(target), `return ${code}${rewrite.style.semicolon}`);
  else if (!sentence) rewrite.replace(target, code);
  else replaceAround(rewrite, target, sentence, code);
  return { title: TITLE };
}

/** An answer of several text blocks gains one more. Given `structuredContent`, some clients would hide the others. */
function addBesideBlocks(rewrite: Rewrite, result: VagueResult): Description {
  const object = unwrap(result.exit.node);
  need(
    result.answer.isMcp &&
      result.handler.spec.result !== "text" &&
      object.type === "ObjectExpression" &&
      !result.fn.node.returnType,
  );
  const delta = deltaEntries(rewrite, result, object);
  const { response, count } = outcomeAt(rewrite, result, object);
  need(!response && delta.length > 0);
  const content = propertyNamed(object, "content")?.value;
  need(content?.type === "ArrayExpression");
  const last = content.elements.at(-1);
  need(last);

  const { style } = rewrite;
  const indent = rewrite.indentOf(last);
  const [second, third] = [indent + style.indent, indent + style.indent.repeat(2)];
  const entries = [
    ...(count ? [`changed: ${count}`] : []),
    `delta: ${objectCode(delta, style, third, third.length + "delta: ".length)}`,
  ];
  const head = `text: JSON.stringify(${rewrite.imported("succeeded", object)}(`;
  const type = propertyNamed(content.elements[0] ?? undefined, "type");
  need(type);
  const text = `${head}${objectCode(entries, style, second, second.length + head.length)}))`;
  const block = objectCode([rewrite.source(type), text], style, indent, indent.length);
  const isOnOwnLine = columnAt(rewrite.file.text, startOf(last)) === indent.length;
  rewrite.insert(endOf(last), `,${isOnOwnLine ? style.newline + indent : " "}${block}`);
  return { title: TITLE };
}

/** The sentence as the exit writes it, also where it is the argument of a helper like `asText(…)`. */
function sentenceIn(exit: Ref, sentence: Ref): Node {
  const until = (ref: Ref): boolean => ref.frame === exit.frame && contains(exit.node, ref.node);
  const [origin, ...others] = resolve(sentence, [], { until });
  need(origin?.kind === "expression" && origin.path.length === 0 && others.length === 0 && until(origin.ref));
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
