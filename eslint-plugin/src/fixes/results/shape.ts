import type { Handler } from "../../analysis/handlers/handler.ts";
import { nameOfFunction } from "../../analysis/links/function-uses.ts";
import { functionsCalledBy } from "../../analysis/operations/callees.ts";
import type { VagueResult } from "../../analysis/results/vague-results.ts";
import { statementsOf } from "../../analysis/syntax/control.ts";
import { calleeName, contains, endOf, findAll, isCall, keyName, unwrap } from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { ELEMENT, referencesTo } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve, select, soleExpression } from "../../analysis/values/resolve.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isWrittenInPlace } from "../edit/visible.ts";
import type { Form } from "./forms.ts";
import type { Outcome } from "./outcome.ts";

/** The form that the tool's framework and its written types accept. */
interface Shape {
  /** What is replaced: the whole answer, or only its sentence. */
  readonly target: Node;
  /** The code around the runtime's result. */
  readonly open: string;
  readonly close: string;
}

export function shapeOf(
  rewrite: Rewrite,
  result: VagueResult,
  form: Form,
  sentence: Node | undefined,
  { response, mayBeRefused }: Outcome,
): Shape {
  const { exit, answer, handler, fn } = result;
  const whole = (open: string, close: string): Shape => {
    // Nothing but the sentence survives from the old answer.
    const calls = exit.node.type === "BlockStatement" ? [] : findAll(exit.node, isCall);
    need(
      calls.every(
        (call) =>
          (sentence && contains(sentence, call)) || calleeName(call) === "stringify" || onlyWraps(refTo(call, exit)),
      ),
      "answerWorks",
    );
    return { target: exit.node, open, close };
  };
  const value = unwrap(exit.node);
  // A home-made tool's helper builds the shape that its own loop expects.
  need(handler.framework || form === "mcp" || !isCall(value) || calleeName(value) === "stringify", "answerForm");
  if (form === "mcp") {
    const isPlain = (value.type === "ObjectExpression" || onlyWraps(refTo(value, exit))) && holdsOnlyText(exit);
    if (handler.spec.result !== "text" && isPlain) return whole(`${rewrite.imported("toMcp", value)}(`, ")");
  } else if (form === "object") {
    return value.type === "ObjectExpression" ? keepingFlags(rewrite, whole("", ""), value, response) : whole("", "");
  }

  // In text, a refusal would have no flag.
  need(!mayBeRefused || (form === "json" && handler.spec.result !== "text"), "unchecked");
  if (answer.kind === "prose" && sentence) return { target: sentence, open: "JSON.stringify(", close: ")" };
  need(form === "json" && handler.spec.result !== undefined && !fn.node.returnType, "textOnly");
  return whole("JSON.stringify(", ")");
}

/**
 * With an output schema, MCP rejects new fields and Mastra strips them, after the effect has happened.
 * `toModelOutput` and LangChain's `responseFormat` also count on the old form.
 */
export const mayHaveFixedForm = ({ definitions }: Handler): boolean =>
  definitions.some((definition) =>
    ["outputSchema", "toModelOutput", "responseFormat"].some((name) =>
      resolve(definition, [name]).some(({ kind }) => kind !== "absent"),
    ),
  );

/** `toMcp` makes a new answer, which would lack the old one's `_meta` or `annotations`. */
function holdsOnlyText(answer: Ref): boolean {
  const hasOnly = (object: Ref, names: RegExp): boolean => {
    const node = soleExpression(object)?.node;
    return (
      node?.type === "ObjectExpression" &&
      node.properties.every((entry) => entry.type === "Property" && names.test(keyName(entry) ?? ""))
    );
  };
  return (
    hasOnly(answer, /^(content|isError)$/) &&
    select(answer, ["content", ELEMENT]).every((block) => hasOnly(block, /^(type|text)$/))
  );
}

/** Whether a call is of a helper like `asText(sentence)`, which does nothing but build the answer. */
function onlyWraps(call: Ref): boolean {
  if (call.node.type !== "CallExpression" || call.node.arguments.length !== 1) return false;
  const helpers = functionsCalledBy(refTo(call.node, call));
  return (
    helpers.length > 0 &&
    helpers.every(({ node: { body } }) => body.type !== "BlockStatement" || body.body.length === 1)
  );
}

/** Whether only the framework sees the result. A handler that is declared to give text is widened to give both. */
export function acceptsObject(rewrite: Rewrite, { spec, fn }: Handler): boolean {
  if (spec.result !== "value") return false;

  const { binding, isExported } = nameOfFunction(rewrite.file, fn.node);
  const isPrivate =
    binding && !isExported && !binding.id.typeAnnotation && referencesTo(rewrite.file, binding).length === 1;
  if (!isWrittenInPlace(fn.node) && !isPrivate) return false;

  const type = fn.node.returnType?.typeAnnotation;
  if (!type || /^Promise<string \| \w*ToolResult>$/.test(rewrite.source(type))) return true;
  if (rewrite.source(type) !== "Promise<string>" || rewrite.style.isCommonJs) return false;
  rewrite.insert(endOf(type) - 1, ` | ${rewrite.importedType("ToolResult", type)}`);
  return true;
}

/** A `success: true` that other code may read stays beside the new fields, and never contradicts them. */
function keepingFlags(rewrite: Rewrite, shape: Shape, object: Node, response: string | undefined): Shape {
  const entries = object.type === "ObjectExpression" ? object.properties : [];
  const flags = entries.flatMap((entry) =>
    entry.type === "Property" && !/^(ok|message)$/.test(keyName(entry) ?? "") ? entry : [],
  );
  if (flags.length === 0) return shape;
  need(
    flags.every(({ value }) => value.type === "Literal" && (!response || value.value === true)),
    "ownFields",
  );
  if (!response)
    return { ...shape, open: `{ ${flags.map((flag) => rewrite.source(flag)).join(", ")}, ...`, close: " }" };

  const target = shape.target.parent;
  need(target?.type === "ReturnStatement" && statementsOf(target.parent), "answerForm");
  const { semicolon, newline } = rewrite.style;
  const name = rewrite.freshName("result", target);
  const kept = flags.map(({ key }) => `${rewrite.source(key)}: ${name}.ok`).join(", ");
  const close = `${semicolon}${newline}${rewrite.indentOf(target)}return { ${kept}, ...${name} }${semicolon}`;
  return { target, open: `const ${name} = `, close };
}
