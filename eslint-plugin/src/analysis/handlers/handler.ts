import type { ParameterSlot } from "../../catalog/slots.ts";
import type { HandlerSpec } from "../../catalog/types.ts";
import { memberName, memberOn, propertyNamed, type FunctionNode } from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import type { Ref } from "../values/frame.ts";
import { namesIn, type Origin } from "../values/origin.ts";
import { select } from "../values/resolve.ts";

/** A function that something else may run again, or run twice at once. */
export interface Handler {
  readonly spec: HandlerSpec;
  /** The SDK that runs it. Undefined for a home-made one. */
  readonly framework: string | undefined;
  readonly fn: Ref<FunctionNode>;
  /** Where it is declared to be a handler. Always in the file that was asked about, unlike `fn`. */
  readonly declaration: Ref;
  readonly name: string | undefined;
  /** The objects that describe it. */
  readonly definitions: readonly Ref[];
  readonly inputSchema: Ref | undefined;
}

/** Steps and retry callbacks are parts of the function around them. The others stand alone. */
export const standsAlone = ({ spec }: Handler): boolean => spec.kind !== "step" && spec.kind !== "retry";

export const definedValues = ({ definitions }: Handler, ...path: string[]): Ref[] =>
  definitions.flatMap((definition) => select(definition, path));

const hasNoInput = ({ spec, inputSchema }: Handler): boolean => spec.dropsInputWithoutSchema === true && !inputSchema;

/** Where a value lies in the handler's parameters, in the catalog's spelling but with no `?`. */
export function parameterSlotOf(handler: Handler, origin: Origin): string | undefined {
  if (origin.kind !== "parameter" || origin.fn.node !== handler.fn.node) return undefined;
  return [origin.index + (hasNoInput(handler) ? 1 : 0), ...namesIn(origin.path)].join(".");
}

export function inputSlotOf({ spec, fn }: Handler): ParameterSlot {
  const slots = spec.input ?? ["0"];
  return slots.find((slot, at) => at === slots.length - 1 || usesMember(fn, slot.split(".")[1] ?? "")) ?? "0";
}

function usesMember({ node, frame }: Ref<FunctionNode>, name: string): boolean {
  const [first] = node.params;
  if (first?.type !== "Identifier") return propertyNamed(first, name) !== undefined;
  const binding = bindingOf(frame.file, first);
  return (binding ? referencesTo(frame.file, binding) : []).some((reference) => {
    const member = memberOn(reference);
    return member !== undefined && memberName(member) === name;
  });
}

/** The members that lead from the handler's input to a value, if it is a part of that input. */
export function inputPathOf(handler: Handler, origin: Origin): string[] | undefined {
  const [slot, input] = [parameterSlotOf(handler, origin), inputSlotOf(handler)];
  if (slot === input) return [];
  return slot?.startsWith(`${input}.`) ? slot.slice(input.length + 1).split(".") : undefined;
}
