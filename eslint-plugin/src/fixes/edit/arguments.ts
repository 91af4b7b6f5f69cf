import {
  accessPath,
  argumentsOf,
  endOf,
  propertyNamed,
  startOf,
  unwrap,
  withoutCasts,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import type { Slot } from "../../catalog/slots.ts";
import { need, type Rewrite } from "./rewrite.ts";
import { LONGEST_LINE, lineAround, propertyCode } from "./style.ts";

/** Writes `code` at a place in a call, such as `1.headers.If-Match`. What is missing on the way is added. */
export function addToArgument(
  rewrite: Rewrite,
  call: Ref<CallNode>,
  slot: Slot,
  code: string,
  options: Filling = {},
): void {
  const values = argumentsOf(call.node);
  const [index = "", ...members] = slot.split(".");
  need(call.frame.file === rewrite.file, "otherFile");
  need(
    values.every(({ type }) => type !== "SpreadElement"),
    "spread",
  );
  need(/^\d+$/.test(index) && !members.includes("[]"), "nestedSlot");
  const name = members.pop();
  const own = name === undefined ? code : propertyCode(name, code, rewrite.style);
  const entry = options.entry?.(own) ?? own;
  const value = values[Number(index)];
  if (!value || isUndefined(value))
    return setArgument(
      rewrite,
      call.node,
      Number(index),
      name === undefined ? code : nested(members, entry),
      options.padding,
    );
  need(name !== undefined, "slotTaken");
  addTo(rewrite, refTo(value, call), members, name, entry);
}

interface Filling {
  /** The code for each argument that is left out before this one. */
  readonly padding?: string;
  /** What to write in place of the plain entry `name: code`. */
  readonly entry?: (plain: string) => string;
}

const nested = (members: readonly string[], entry: string): string =>
  `{ ${members.reduceRight((inner, member) => `${member}: { ${inner} }`, entry)} }`;

const isUndefined = (node: Node): boolean =>
  node.type === "Identifier" ? node.name === "undefined" : node.type === "UnaryExpression" && node.operator === "void";

/** Fills an argument that is left out or `undefined`. */
export function setArgument(
  rewrite: Rewrite,
  call: CallNode,
  index: number,
  code: string,
  padding = "undefined",
): void {
  const values = argumentsOf(call);
  const [value, last] = [values[index], values.at(-1)];
  need(
    call.type !== "TaggedTemplateExpression" &&
      values.every(({ type }) => type !== "SpreadElement") &&
      (!value || isUndefined(value)) &&
      rewrite.file.text[endOf(call) - 1] === ")",
    "spread",
  );
  if (value) return rewrite.replace(value, code);
  const added = [...Array.from({ length: index - values.length }, () => padding), code].join(", ");
  if (!last) return rewrite.insert(endOf(call) - 1, added);
  // The argument may stand in brackets of its own.
  const closing = /^(\s*\))*/.exec(rewrite.file.text.slice(endOf(last), endOf(call) - 1))?.[0] ?? "";
  rewrite.insert(endOf(last) + closing.length, `, ${added}`);
}

function addTo(rewrite: Rewrite, value: Ref, members: readonly string[], name: string, entry: string): void {
  const object = withoutCasts(value.node);
  const [member, ...rest] = members;
  if (object.type === "ObjectExpression") {
    const present = propertyNamed(object, member ?? name);
    if (present && member) return addTo(rewrite, refTo(present.value, value), rest, name, entry);
    if (present) {
      need(isUndefined(present.value), "slotTaken");
      return rewrite.replaceRange(startOf(present), endOf(present), entry);
    }
    need(!member || resolve(value, [member]).every(({ kind }) => kind === "absent"), "unseenOptions");
    return rewrite.addEntry(object, member ? `${member}: ${nested(rest, entry)}` : entry);
  }
  // Other calls may share the object, so the entry goes into a copy. A `Headers` instance cannot be copied so.
  const isMade = ({ node }: Ref): boolean => unwrap(node).type === "NewExpression";
  const origins = resolve(value, [], { until: isMade });
  need(
    origins.every(
      (origin) =>
        origin.kind === "absent" || (origin.kind === "expression" && origin.ref.node.type === "ObjectExpression"),
    ),
    "unseenOptions",
  );
  let added = entry;
  if (member) {
    need(
      rest.length === 0 && accessPath(value.node) && origins.every(({ kind }) => kind !== "absent"),
      "unseenOptions",
    );
    const inner = resolve(value, [member], { until: isMade }).filter(({ kind }) => kind !== "absent");
    need(
      inner.every((origin) => origin.kind === "expression" && origin.ref.node.type === "ObjectExpression"),
      "unseenOptions",
    );
    added = `${member}: { ${inner.length > 0 ? `...${rewrite.source(value.node)}.${member}, ` : ""}${entry} }`;
  }
  extendObject(rewrite, value.node, added);
}

/** Adds an entry to an object that is written in place, or else to a copy, as other code may share it. */
export function extendObject(rewrite: Rewrite, object: Node, entry: string): void {
  if (object.type === "ObjectExpression") return rewrite.addEntry(object, entry);
  const isShorthand = object.parent?.type === "Property" && object.parent.shorthand;
  const [open, close] = /^(Conditional|Logical)/.test(object.type) ? ["(", ")"] : ["", ""];
  rewrite.wrap(object, `${isShorthand ? `${rewrite.source(object)}: ` : ""}{ ...${open}`, `${close}, ${entry} }`);
}

/** Gives a function one more parameter, after the others. */
export function appendParameter(rewrite: Rewrite, fn: FunctionNode, code: string): void {
  const last = fn.params.at(-1);
  const head = rewrite.file.text.slice(startOf(fn), startOf(fn.returnType ?? fn.body));
  const closing = startOf(fn) + head.lastIndexOf(")");
  // In `id => …` there are no brackets to add to.
  need(head.includes(")") && last?.type !== "RestElement", "noParameter");
  rewrite.insert(last ? endOf(last) : closing, last ? `, ${code}` : code);
}

/** Puts a call around a value, which gets a line of its own if its line would grow too long. */
export function passAsArgument(rewrite: Rewrite, value: Node, open: string, close: string): void {
  const { length } = lineAround(rewrite.file.text, startOf(value));
  const fits = length + open.length + close.length <= LONGEST_LINE || length > LONGEST_LINE;
  if (fits || rewrite.source(value).includes("\n")) return rewrite.wrap(value, open, close);
  const line = rewrite.style.newline + rewrite.indentOf(value);
  rewrite.wrap(value, open + line + rewrite.style.indent, `,${line}${close}`);
}
