import type { Lookup } from "../../analysis/decisions/tool-loop.ts";
import { usesOf } from "../../analysis/decisions/uses.ts";
import { inputPathOf, inputSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import { schemaFields } from "../../analysis/handlers/schema.ts";
import { isReturned } from "../../analysis/syntax/control.ts";
import { namesBoundBy, returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  closest,
  endOf,
  functionAround,
  isCall,
  memberOn,
  offsetsOf,
  propertyNamed,
  startOf,
  unwrap,
  variablesIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo } from "../../analysis/syntax/scope.ts";
import { refTo } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { withContinuations } from "../../fixes/edit/callback.ts";
import { need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { mentionsOfVariable } from "../../fixes/edit/visible.ts";
import { parameterCode } from "../../fixes/keys/context.ts";
import { mayHaveFixedForm } from "../../fixes/results/shape.ts";
import { observationCode, observeRead } from "../../fixes/decisions/observe.ts";

// Edits to what a tool takes and gives.

export function inputCode(rewrite: Rewrite, tool: Handler, name: string, place: Node): string {
  const code = parameterCode(rewrite, tool, `${inputSlotOf(tool)}.${name}`, place);
  need(code, "noParameter");
  return code;
}

/** Adds a required input to a tool's zod schema, and gives the code for its value. */
export function addInput(
  rewrite: Rewrite,
  tool: Handler,
  name: string,
  type: string,
  description: string,
  place: Node,
): string {
  const { file } = rewrite;
  const fields = tool.inputSchema ? schemaFields(tool.inputSchema) : [];
  const last = fields.at(-1)?.property;
  need(last?.frame.file === file && fields.every((field) => field.name !== name), "inputSchema");
  const [zod] = variablesIn(last.node.value);
  need(
    zod && resolve(refTo(zod, last)).every((origin) => origin.kind === "package" && origin.name === "zod"),
    "inputSchema",
  );
  // Another tool may share the schema, or code may build inputs of its type.
  const holder = closest(
    last.node,
    (outer) => outer.type === "VariableDeclarator" || outer === tool.fn.node.parent.parent,
  );
  const isInline = closest(last.node, (outer) => outer === tool.fn.node.parent.parent || outer === tool.fn.node.parent);
  const schema =
    holder?.type === "VariableDeclarator" && holder.id.type === "Identifier" ? bindingOf(file, holder.id) : undefined;
  need(
    isInline ||
      (schema && referencesTo(file, schema).length === 1 && !holder?.parent?.parent?.type.startsWith("Export")),
    "inputSchema",
  );
  need(!passesInputOn(rewrite, tool), "inputPassedOn");
  rewrite.addEntry(last.node.parent, `${name}: ${zod.name}.${type}.describe(${rewrite.string(description)})`);
  return inputCode(rewrite, tool, name, place);
}

/** An input that is used whole would carry the new field into a request. */
function passesInputOn({ file }: Rewrite, tool: Handler): boolean {
  return tool.fn.node.params.flatMap(namesBoundBy).some((id) => {
    const isWhole = resolve(refTo(id, tool.fn)).some((origin) => inputPathOf(tool, origin)?.length === 0);

    const isPickedApart = (use: Node): boolean =>
      memberOn(use) !== undefined ||
      (use.parent?.type === "VariableDeclarator" && !/\.\.\./.test(file.text.slice(...offsetsOf(use.parent.id))));
    return isWhole && !mentionsOfVariable(file, id).every(isPickedApart);
  });
}

/** Makes a read tool give the fingerprint of what it read, beside each answer that shows the record. */
export function showVersion(rewrite: Rewrite, lookup: Lookup, noun: string, name: string, options: string[]): void {
  const { tool } = lookup;
  const { node: fn } = tool.fn;
  const read = withContinuations(lookup.site.end.node);
  const observer = callTaking(read.parent ?? read);
  // Another write tool's fix has done it.
  if (observer && calleeName(observer) === "observe") return need(rewrite.source(fn).includes(name), "observed");
  need(!fn.returnType, "returnType");
  need(!mayHaveFixedForm(tool), "fixedForm");

  if (isReturned(read)) return returnObserved(rewrite, tool, read, noun, name, options);
  const answers = returnedBy(rewrite.file, fn).filter((answer) => usesOf(tool.fn, lookup, [answer], false).length > 0);
  const last = answers.at(-1);
  need(last, "answerForm");
  const version = `${observeRead(rewrite, tool.fn, lookup, last, noun, options)}.version`;
  for (const answer of answers) addToAnswer(rewrite, tool, answer, noun, name, version);
}

/** For a tool whose whole answer is the read. */
function returnObserved(
  rewrite: Rewrite,
  tool: Handler,
  read: Node,
  noun: string,
  name: string,
  options: string[],
): void {
  const [{ node: fn }, answer] = [tool.fn, withWrappers(read)];
  need(
    tool.spec.result === "value" && functionAround(read) === fn && (answer === read || answer === read.parent),
    "answerForm",
  );
  const seen = rewrite.freshName(`${noun}Seen`, read);
  const observation = observationCode(rewrite, read, { name: seen, label: noun, read: rewrite.source(read), options });
  const shown = `{ ${noun}: ${seen}.value, ${name}: ${seen}.version }`;
  if (!fn.async) {
    need(fn.type === "ArrowFunctionExpression", "answerForm");
    rewrite.insert(startOf(fn), "async ");
  }
  if (fn.body !== answer) {
    rewrite.addBefore(rewrite.statementRunning(answer), observation);
    return rewrite.moveOut(answer, shown);
  }
  need(/=>\s*$/.test(rewrite.file.text.slice(startOf(fn), startOf(answer))), "answerForm");
  const { newline, indent, semicolon } = rewrite.style;
  const line = newline + rewrite.indentOf(fn);
  rewrite.moveOut(
    answer,
    `{${line}${indent}${observation}${semicolon}${line}${indent}return ${shown}${semicolon}${line}}`,
  );
}

function addToAnswer(rewrite: Rewrite, tool: Handler, answer: Node, noun: string, name: string, version: string): void {
  const value = unwrap(answer);
  const blocks = propertyNamed(value, "content")?.value;
  const line = `${name}: \${${version}}`;
  const beside = (record: Node): void =>
    rewrite.wrap(record, rewrite.source(record) === noun ? "{ " : `{ ${noun}: `, `, ${name}: ${version} }`);
  need(withWrappers(value) === value || value.type !== "ObjectExpression", "answerForm");
  if (blocks?.type === "ArrayExpression") {
    const block = blocks.elements.at(-1);
    const type = propertyNamed(block ?? undefined, "type");
    need(block && type && /text/.test(rewrite.source(type)), "answerForm");
    return rewrite.insert(endOf(block), `, { ${rewrite.source(type)}, text: \`${line}\` }`);
  }
  if (value.type === "TemplateLiteral") return rewrite.insert(endOf(value) - 1, `\\n${line}`);
  const [encoded] = isCall(value) && calleeName(value) === "stringify" ? argumentsOf(value) : [];
  if (encoded) return beside(encoded);
  need(tool.spec.result === "value", "answerForm");
  if (value.type === "ObjectExpression") rewrite.addEntry(value, `${name}: ${version}`);
  else beside(answer);
}
