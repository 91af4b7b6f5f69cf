import type { AbandonedWrite } from "../../analysis/actions/abandoned-writes.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  declaredName,
  endOf,
  isCall,
  propertyNamed,
  startOf,
} from "../../analysis/syntax/nodes.ts";
import type { FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { lookup, referencesTo } from "../../analysis/syntax/scope.ts";
import { sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isDeclaredAt, rootBinding } from "../edit/visible.ts";

/** Hands a signal that fires with the deadline down to the write, through the helpers of this file. */
export function passSignal(rewrite: Rewrite, { effect, deadline, work }: AbandonedWrite): void {
  const [first] = work;
  const { signalIn } = effect.known.spec;
  need(
    first && deadline.milliseconds && signalIn !== undefined && work.every(({ frame }) => frame.file === rewrite.file),
  );
  let signal = `AbortSignal.timeout(${durationAt(rewrite, deadline.milliseconds, first)})`;
  for (const [at, stop] of work.slice(0, -1).entries()) {
    const helper = work[at + 1]?.frame.call?.fn;
    need(helper && isCall(stop.node) && argumentsOf(stop.node).length === helper.params.length);
    append(rewrite, argumentsOf(stop.node), endOf(stop.node) - 1, signal);
    signal = addParameter(rewrite, helper);
  }

  const values = argumentsOf(effect.call.node);
  const entry = signal === "signal" ? signal : `signal: ${signal}`;
  const options = values[signalIn];
  if (!options) {
    need(values.length === signalIn);
    return append(rewrite, values, endOf(effect.call.node) - 1, `{ ${entry} }`);
  }
  need(
    options.type === "ObjectExpression" &&
      !propertyNamed(options, "signal") &&
      options.properties.every(({ type }) => type === "Property"),
  );
  rewrite.addEntry(options, entry);
}

function append(rewrite: Rewrite, list: readonly Node[], closingBracket: number, code: string): void {
  const last = list.at(-1);
  need(last?.type !== "RestElement" && last?.type !== "SpreadElement");
  need(!last || !/^\s*\)\s*[,)]/.test(rewrite.file.text.slice(endOf(last), closingBracket + 1)));
  rewrite.insert(last ? endOf(last) : closingBracket, last ? `, ${code}` : code);
}

/** It is optional, so that other callers stay as they are. One that is passed on as a callback might be given more. */
function addParameter(rewrite: Rewrite, helper: FunctionNode): string {
  const binding = lookup(rewrite.file, declaredName(helper) ?? "", helper.parent);
  need(
    binding &&
      !binding.id.typeAnnotation &&
      referencesTo(rewrite.file, binding).every((reference) => callOn(reference)),
  );
  const head = rewrite.file.text.slice(startOf(helper), startOf(helper.returnType ?? helper.body));
  need(head.includes(")"));
  const name = rewrite.freshName("signal", helper.body);
  append(
    rewrite,
    helper.params,
    startOf(helper) + head.lastIndexOf(")"),
    rewrite.style.isTypeScript ? `${name}?: AbortSignal` : name,
  );
  return name;
}

/** Code for the deadline's duration that is valid where the work starts. */
function durationAt(rewrite: Rewrite, duration: Ref, start: Ref): string {
  const isUsable = ({ node, frame }: Ref): boolean => {
    if (node.type === "Literal") return typeof node.value === "number";
    if (node.type === "BinaryExpression")
      return isUsable({ node: node.left, frame }) && isUsable({ node: node.right, frame });
    const binding = frame.file === rewrite.file && accessPath(node) ? rootBinding(rewrite.file, node) : undefined;
    return binding !== undefined && isDeclaredAt(rewrite.file, binding, start.node);
  };
  const [origin, ...others] = resolve(duration, [], { until: (ref, path) => path.length === 0 && isUsable(ref) });
  need(origin?.kind === "expression" && others.length === 0 && isUsable(origin.ref));
  return sourceOf(origin.ref);
}
