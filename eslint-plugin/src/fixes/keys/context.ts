import { inputPathOf, inputSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import { runsPerItem } from "../../analysis/handlers/retries.ts";
import { schemaFields } from "../../analysis/handlers/schema.ts";
import { canReach, statementsOf } from "../../analysis/syntax/control.ts";
import { namesBoundBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  callTaking,
  endOf,
  functionAround,
  isFunction,
  propertyNamed,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, lookup } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import type { Origin } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { SDKS } from "../../catalog/all.ts";
import { ID_FIELD } from "../../catalog/conventions.ts";
import type { ParameterSlot } from "../../catalog/types.ts";
import { appendParameter } from "../edit/arguments.ts";
import { accessesIn } from "../edit/callback.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName } from "../edit/style.ts";
import { isDeclaredAt, rootBinding } from "../edit/visible.ts";
import type { Ingredients } from "./ingredients.ts";

// What a key takes from its surroundings, beside what the effect sends.

/** Code for a part of the handler's parameters, which gain a name or a parameter if they must and safely can. */
export function parameterCode(
  rewrite: Rewrite,
  handler: Handler,
  slot: ParameterSlot,
  place: Node,
): string | undefined {
  const { node: fn } = handler.fn;
  const index = Number.parseInt(slot);
  let members: string[] = slot.match(/\??\.\w+(\(\))?/g) ?? [];
  let pattern: Node | undefined = fn.params[index];
  if (!pattern) {
    const last = fn.params.at(-1);
    // Only a function that is written in place gets the types of new parameters from the SDK.
    const isInline = callTaking(fn) !== undefined || withWrappers(fn).parent?.type === "Property";
    const hasBrackets = !last || /^\s*[,)]/.test(rewrite.file.text.slice(endOf(last), endOf(fn)));
    if (!isInline || !hasBrackets || last?.type === "RestElement") return undefined;
    // A function that takes nothing has no use for its input, so only the scope is worth a parameter. A tool with no
    // input may get its context first, but a job's never moves.
    if (!last && (slot !== handler.spec.scope || (index > 0 && handler.spec.kind !== "job"))) return undefined;
    const skipped = Array.from({ length: index - fn.params.length }, () => rewrite.freshName("_unused", place));
    const wanted = members[0]?.endsWith("configurable") ? "config" : slot === "0.id" ? "job" : "context";
    const name = rewrite.freshName(wanted, place);
    appendParameter(rewrite, fn, [...skipped, name].join(", "));
    return name + members.join("");
  }
  if (!hasSdkType(handler, pattern)) return undefined;

  while (pattern.type === "ObjectPattern" && members[0]) {
    // A method that is taken from its object loses its `this`.
    if (members[0].endsWith("()")) return undefined;
    const member = members[0].replace(/^\??\./, "");
    const property: Node | undefined = propertyNamed(pattern, member)?.value;
    members = members.slice(1);
    if (!property) {
      if (pattern.properties.at(-1)?.type === "RestElement") return undefined;
      const name = rewrite.freshName(member, place);
      rewrite.addEntry(pattern, name === member ? name : `${member}: ${name}`);
      return name + members.join("");
    }
    pattern = property;
  }
  if (pattern.type !== "Identifier" || lookup(rewrite.file, pattern.name, place)?.id !== pattern) return undefined;
  return pattern.name + (pattern.optional ? members.join("").replace(/^\./, "?.") : members.join(""));
}

/** A type that the user wrote may lack members that the SDK's own has. */
function hasSdkType({ framework }: Handler, parameter: Node): boolean {
  const type = annotationOf(parameter);
  const name = type?.type === "TSTypeReference" && type.typeName.type === "Identifier" ? type.typeName.name : "";
  const specs = SDKS.find((sdk) => sdk.name === framework)?.handlers ?? [];
  return (
    !type ||
    /RunnableConfig$|^Workflow(Event|Step|Context)$/.test(name) ||
    specs.some(({ parameterType }) => parameterType?.test(name))
  );
}

const NOT_AN_INTENT = /idempot|^(request|trace|correlation|toolCall|call)_?id$|^(api|secret|dedupe?)?_?key$/i;
const namesIntent = (name: string): boolean => ID_FIELD.test(name) && !NOT_AN_INTENT.test(name);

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
      handler ? inputPathOf(handler, origin) !== undefined : origin.kind === "parameter" && origin.fn.node === fn,
    );
  for (const access of [...fn.params.flatMap(namesBoundBy), ...codeOnTheWay(place.node, fn.body).flatMap(accessesIn)]) {
    if (!namesIntent(accessPath(access)?.names.at(-1) ?? "")) continue;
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
  const branch = [...ancestorsOf(place, body)].findLast(({ type }) => type === "SwitchCase");
  if (!branch?.parent) return [body];
  const around = [branch.parent, ...ancestorsOf(branch.parent, body)].flatMap(
    (inner) => (inner.parent && statementsOf(inner.parent))?.filter((other) => other !== inner) ?? [],
  );
  return [...around, branch].sort((a, b) => endOf(a) - endOf(b));
}

const isRest = ({ file }: Rewrite, node: Node): boolean =>
  node.type === "Identifier" && bindingOf(file, node)?.id.parent.type === "RestElement";

/** Adds what tells the turns of the loops around `place` apart. True if two turns could still look alike. */
export function addLoopTurns(rewrite: Rewrite, ingredients: Ingredients, place: Node, fn: Node): boolean {
  let isAmbiguous = false;
  for (const outer of ancestorsOf(place, fn)) {
    if (!runsPerItem(outer)) continue;
    const isEach = isFunction(outer);
    const head =
      outer.type === "ForStatement"
        ? outer.init
        : outer.type === "ForOfStatement" || outer.type === "ForInStatement"
          ? outer.left
          : null;
    const declared =
      head?.type === "VariableDeclaration" ? head.declarations.flatMap(({ id }) => namesBoundBy(id)) : [];
    const counter = isEach ? outer.params[1] : outer.type === "ForOfStatement" ? undefined : declared[0];
    if (
      counter?.type === "Identifier" &&
      lookup(rewrite.file, counter.name, place) === bindingOf(rewrite.file, counter)
    ) {
      ingredients.addNamed({ names: [counter.name], code: counter.name });
      continue;
    }
    isAmbiguous = true;
    // The ids of an element tell it from its neighbours, even where they are not sent.
    const elements = (isEach ? outer.params.slice(0, 1).flatMap(namesBoundBy) : declared).map((id) =>
      bindingOf(rewrite.file, id),
    );
    for (const access of accessesIn(outer)) {
      const isElementId =
        elements.includes(rootBinding(rewrite.file, access)) && namesIntent(accessPath(access)?.names.at(-1) ?? "");
      if (isElementId && functionAround(access) === functionAround(place)) ingredients.add(access);
    }
  }
  return isAmbiguous;
}
