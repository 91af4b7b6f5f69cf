import type { VagueResult } from "../../analysis/results/vague-results.ts";
import { catchesFor, statementsOf } from "../../analysis/syntax/control.ts";
import {
  callTaking,
  calleeName,
  calleeOf,
  contains,
  endOf,
  findAll,
  isCall,
  keyName,
  receiverOf,
  startOf,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { columnAt, objectCode } from "../edit/style.ts";
import type { Description, Fix } from "../fix.ts";
import { deltaEntries } from "./delta.ts";
import { outcomeAt } from "./outcome.ts";

export function structureResult(result: VagueResult): Fix[] {
  // With an output schema, MCP rejects new fields and Mastra strips them, after the effect has happened.
  const mayHaveSchema = result.handler.definitions.some((definition) =>
    resolve(definition, ["outputSchema"]).some(({ kind }) => kind !== "absent"),
  );
  return mayHaveSchema ? [] : attempt(result.exit.frame, (rewrite) => write(rewrite, result));
}

const TITLE = "Say in data what changed";

/** Stands for the old sentence, which stays where it is while the code around it is replaced. */
const SENTENCE = "\0";

function write(rewrite: Rewrite, result: VagueResult): Description {
  const { exit, answer, handler, fn } = result;
  const isEnd = exit.node.type === "BlockStatement";
  const last = statementsOf(exit.node)?.at(-1);
  const place = isEnd
    ? ({ type: "EmptyStatement", range: [endOf(exit.node) - 1, endOf(exit.node) - 1], parent: exit.node } as Node)
    : exit.node;
  if (answer.sentences.length > 1) return addBesideBlocks(rewrite, result);
  const sentence = answer.sentences[0] && sentenceIn(exit, answer.sentences[0]);

  // Nothing but the sentence survives from the old answer.
  const wrapper = unwrap(exit.node);
  need(
    isEnd ||
      findAll(exit.node, isCall).every(
        (call) =>
          (sentence && contains(sentence, call)) ||
          (call === wrapper && !receiverOf(call)) ||
          calleeName(call) === "stringify",
      ),
  );

  const delta = deltaEntries(rewrite, result, place);
  const { response, count } = outcomeAt(rewrite, result, place);
  need(delta.length > 0 || count);

  // Other code may rely on the type of a helper's result, or on one that is written out.
  const isInline = callTaking(fn.node) !== undefined || withWrappers(fn.node).parent?.type === "Property";
  const takesAnyValue =
    handler.spec.result === "value" && fn.node === handler.fn.node && isInline && !fn.node.returnType;
  const asMcp = answer.isMcp && handler.spec.result !== "text" && hasOnlyContent(exit.node);
  const object = !answer.isMcp && unwrap(exit.node).type === "ObjectExpression" ? unwrap(exit.node) : undefined;
  const target = asMcp || takesAnyValue || answer.kind !== "prose" ? exit.node : sentence;
  need(
    target &&
      (answer.kind === "prose" ||
        takesAnyValue ||
        asMcp ||
        (!fn.node.returnType && (object || handler.spec.result === "text"))),
  );

  const indent = isEnd && last ? rewrite.indentOf(last) : rewrite.indentOf(target);
  const call = `${rewrite.imported(response ? "httpResult" : "succeeded", place)}(${response ? `${response}, ` : ""}`;
  const [open, close] = asMcp
    ? [`${rewrite.imported("toMcp", place)}(`, ")"]
    : object
      ? keptFlags(rewrite, object, response)
      : takesAnyValue
        ? ["", ""]
        : ["JSON.stringify(", ")"];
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

/** An answer of several text blocks stays as it is, and gains the data beside them. */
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
  const entries = [...(count ? [`changed: ${count}`] : []), `delta: { ${delta.join(", ")} }`];
  rewrite.addEntry(object, `structuredContent: ${rewrite.imported("succeeded", object)}({ ${entries.join(", ")} })`);
  return { title: TITLE };
}

/** The sentence as the exit writes it, also where it is the argument of a helper like `asText(…)`. */
function sentenceIn(exit: Ref, sentence: Ref): Node {
  const until = (ref: Ref): boolean => ref.frame === exit.frame && contains(exit.node, ref.node);
  const [origin, ...others] = resolve(sentence, [], { until });
  need(origin?.kind === "expression" && origin.path.length === 0 && others.length === 0 && until(origin.ref));
  return origin.ref.node;
}

function hasOnlyContent(value: Node): boolean {
  const node = unwrap(value);
  return (
    node.type !== "ObjectExpression" ||
    node.properties.every((entry) => entry.type === "Property" && /^(content|isError)$/.test(keyName(entry) ?? ""))
  );
}

/** A `success: true` that other code may read stays beside the new fields. */
function keptFlags(rewrite: Rewrite, object: Node, response: string | undefined): [string, string] {
  const entries = object.type === "ObjectExpression" ? object.properties : [];
  const flags = entries.filter((entry) => entry.type === "Property" && !/^(ok|message)$/.test(keyName(entry) ?? ""));
  need(
    flags.every(
      (flag) => flag.type === "Property" && flag.value.type === "Literal" && (!response || flag.value.value === true),
    ),
  );
  const kept = flags.map((flag) =>
    response && flag.type === "Property" ? `${rewrite.source(flag.key)}: ${response}.ok` : rewrite.source(flag),
  );
  return kept.length > 0 ? [`{ ${kept.join(", ")}, ...`, " }"] : ["", ""];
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
