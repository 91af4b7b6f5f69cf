import { inputPathOf, inputSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import { schemaFields } from "../../analysis/handlers/schema.ts";
import { ID_FIELD } from "../../analysis/heuristics/fields.ts";
import { NOT_AN_INTENT } from "../../analysis/heuristics/key-values.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { canReach, statementsOf } from "../../analysis/syntax/control.ts";
import { namesBoundBy } from "../../analysis/syntax/file-index.ts";
import { accessPath, ancestorsOf, endOf, isFunction, propertyNamed, type Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, isReassigned, lookup } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { isParameterOf, type Origin } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { SDKS } from "../../catalog/all.ts";
import type { ParameterSlot } from "../../catalog/slots.ts";
import { appendParameter } from "../edit/arguments.ts";
import { accessesIn } from "../edit/callback.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName } from "../edit/style.ts";
import { isDeclaredAt, isWrittenInPlace, rootBinding } from "../edit/visible.ts";
import type { Ingredients } from "./ingredients.ts";

// What a key takes from its surroundings, beside what the effect sends.

/** Code for a part of the handler's parameters, which gain a name or a parameter if they must and safely can. */
export const parameterCode = (
  rewrite: Rewrite,
  handler: Handler,
  slot: ParameterSlot,
  place: Node,
): string | undefined => parameterCodes(rewrite, handler, [slot], place)?.[0];

const membersIn = (slot: ParameterSlot): string[] => slot.match(/\??\.\w+(\(\))?/g) ?? [];

/** The same for several parts of one parameter. Nothing is edited unless all can be had. */
export function parameterCodes(
  rewrite: Rewrite,
  handler: Handler,
  slots: readonly ParameterSlot[],
  place: Node,
): string[] | undefined {
  const pattern = handler.fn.node.params[Number.parseInt(slots[0] ?? "")];
  if (!pattern) {
    const name = addParameter(rewrite, handler, slots, place);
    return name === undefined ? undefined : slots.map((slot) => name + membersIn(slot).join(""));
  }
  const added = new Map<Node, string[]>();
  const codes = slots.flatMap((slot) => codeIn(rewrite, pattern, membersIn(slot), place, added) ?? []);
  if (!hasSdkType(handler, pattern) || codes.length < slots.length) return undefined;
  for (const [object, entries] of added) rewrite.addEntry(object, entries.join(", "));
  return codes;
}

/** Code for a member of what a pattern takes. The pattern gains it if it must. */
export function memberCode(rewrite: Rewrite, pattern: Node, member: string, place: Node): string | undefined {
  const added = new Map<Node, string[]>();
  const code = codeIn(rewrite, pattern, [`.${member}`], place, added);
  for (const [object, entries] of added) rewrite.addEntry(object, entries.join(", "));
  return code;
}

function addParameter(
  rewrite: Rewrite,
  handler: Handler,
  slots: readonly ParameterSlot[],
  place: Node,
): string | undefined {
  const [fn, spec] = [handler.fn.node, handler.spec];
  const [slot = ""] = slots;
  const [index, last] = [Number.parseInt(slot), fn.params.at(-1)];

  const hasBrackets = !last || /^\s*[,)]/.test(rewrite.file.text.slice(endOf(last), endOf(fn)));
  const isOnlyRunBySdk = isWrittenInPlace(fn) || (!!spec.defaultExportOf && callSitesOf(handler.fn).length === 0);
  if (!isOnlyRunBySdk || !hasBrackets || last?.type === "RestElement") return undefined;
  // A function that takes nothing has no use for its input, so only the scope is worth a parameter. A tool with no
  // input may get its context first, but a job's never moves.
  if (!last && (slots !== spec.scope || (index > 0 && spec.kind !== "job"))) return undefined;
  const skipped = Array.from({ length: index - fn.params.length }, () => rewrite.freshName("_unused", place));
  const wanted = slot.includes("configurable") ? "config" : slots.includes("0.id") ? "job" : "context";
  const name = rewrite.freshName(wanted, place);
  appendParameter(rewrite, fn, [...skipped, name].join(", "));
  return name;
}

/** Goes down a parameter's pattern. The entries that it lacks are put in `added`. */
function codeIn(
  rewrite: Rewrite,
  pattern: Node,
  members: readonly string[],
  place: Node,
  added: Map<Node, string[]>,
): string | undefined {
  const [first, ...rest] = members;
  if (pattern.type !== "ObjectPattern" || !first) {
    const binding = pattern.type === "Identifier" ? lookup(rewrite.file, pattern.name, place) : undefined;
    if (binding?.id !== pattern || isReassigned(rewrite.file, binding)) return undefined;
    return binding.id.name + (binding.id.optional ? members.join("").replace(/^\./, "?.") : members.join(""));
  }
  // A method that is taken from its object loses its `this`.
  if (first.endsWith("()")) return undefined;
  const member = first.replace(/^\??\./, "");
  const present = propertyNamed(pattern, member)?.value;
  if (present) return codeIn(rewrite, present, rest, place, added);
  if (pattern.properties.at(-1)?.type === "RestElement") return undefined;
  const name = rewrite.freshName(member, place);
  added.set(pattern, [...(added.get(pattern) ?? []), name === member ? name : `${member}: ${name}`]);
  return name + rest.join("");
}

/** A type that the user wrote may lack members that the SDK's own has. */
function hasSdkType({ framework, spec }: Handler, parameter: Node): boolean {
  const type = annotationOf(parameter);
  const written = type?.type === "TSTypeReference" ? type.typeName : undefined;
  const last = written?.type === "TSQualifiedName" ? written.right : written;
  const name = last?.type === "Identifier" ? last.name : "";
  const specs = SDKS.find((sdk) => sdk.name === framework)?.handlers ?? [];
  return !type || spec.contextType?.test(name) === true || specs.some(({ parameterType }) => parameterType?.test(name));
}

export const namesIntent = (name: string): boolean => ID_FIELD.test(name) && !NOT_AN_INTENT.test(name);

/** Adds the ids that the function was given, since they tell two requests apart even when they are not sent. */
export function addIdInputs(
  rewrite: Rewrite,
  ingredients: Ingredients,
  place: Ref,
  fn: Node,
  handler: Handler | undefined,
): void {
  if (!isFunction(fn)) return;
  const isGiven = (node: Node): boolean =>
    resolve(refTo(node, place)).some((origin) =>
      handler ? inputPathOf(handler, origin) !== undefined : isParameterOf(origin, fn),
    );
  for (const access of [...fn.params.flatMap(namesBoundBy), ...codeOnTheWay(place.node, fn.body).flatMap(accessesIn)]) {
    if (!namesIntent(accessPath(access)?.names.at(-1) ?? "")) continue;
    if (ingredients.has(access)) continue;
    const binding = rootBinding(rewrite.file, access);
    const isInReach =
      binding &&
      isDeclaredAt(rewrite.file, binding, place.node) &&
      (access.type === "Identifier" || canReach(access, place.node) || canReach(place.node, access));
    if (isInReach && isGiven(access)) ingredients.add(access);
  }
  if (!handler?.inputSchema || handler.spec.kind !== "tool") return;

  for (const { name } of schemaFields(handler.inputSchema)) {
    const holdsField = (origin: Origin): boolean => {
      const path = inputPathOf(handler, origin);
      return path !== undefined && (path[0] ?? name) === name;
    };
    const isCovered = ingredients
      .list()
      .some(({ node }) => node && !isRest(rewrite, node) && resolve(refTo(node, place)).some(holdsField));
    const code =
      namesIntent(name) && isIdentifierName(name) && !isCovered
        ? parameterCode(rewrite, handler, `${inputSlotOf(handler)}.${name}`, place.node)
        : undefined;
    if (code) ingredients.addNamed({ names: code.split("."), code });
  }
}

/** A function's body, less the other cases of a `switch` around `place`: one handler may hold a thousand tools. */
function codeOnTheWay(place: Node, body: Node): Node[] {
  const branch = ancestorsOf(place, body).findLast(({ type }) => type === "SwitchCase");
  if (!branch?.parent) return [body];
  const around = [branch.parent, ...ancestorsOf(branch.parent, body)].flatMap(
    (inner) => (inner.parent && statementsOf(inner.parent))?.filter((other) => other !== inner) ?? [],
  );
  return [...around, branch].sort((a, b) => endOf(a) - endOf(b));
}

const isRest = ({ file }: Rewrite, node: Node): boolean =>
  node.type === "Identifier" && bindingOf(file, node)?.id.parent.type === "RestElement";
