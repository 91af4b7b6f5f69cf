import type { SourceFile } from "../../analysis/source.ts";
import type { Binding } from "../../analysis/syntax/file-index.ts";
import {
  contains,
  endOf,
  findAll,
  isCall,
  isFunction,
  offsetsOf,
  startOf,
  variablesIn,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo } from "../../analysis/syntax/scope.ts";
import type { TextEdit } from "../fix.ts";
import { requiredModule } from "./imports.ts";
import { lineStart } from "./style.ts";

interface Removal extends TextEdit {
  readonly isImport: boolean;
}

/**
 * Removes the declarations that only the dropped code used, so that the result passes `noUnusedLocals`.
 * `isMentioned` says whether inserted code uses a name, and `isHarmless` whether a call may go without being run.
 */
export function removeUnused(
  file: SourceFile,
  dropped: readonly Node[],
  isMentioned: (name: string) => boolean,
  isHarmless: (call: Node) => boolean,
): Removal[] {
  const gone = [...dropped];
  const parts = new Set<Node>();
  const isGone = (node: Node): boolean => gone.some((outer) => contains(outer, node));
  for (const node of gone) {
    for (const id of variablesIn(node)) {
      const binding = bindingOf(file, id);
      if (!binding || isGone(binding.id) || isMentioned(id.name) || !referencesTo(file, binding).every(isGone))
        continue;
      const part = removablePart(binding, isHarmless);
      // Types are not in the index, so look for the name in the text as well.
      if (!part || isNamedInTypes(file, binding)) continue;
      parts.add(part);
      gone.push(part);
    }
  }
  return [...parts].flatMap((part) => removalOf(file, part, parts));
}

function isNamedInTypes(file: SourceFile, binding: Binding): boolean {
  const name = binding.id.name.replaceAll("$", "\\$");
  return new RegExp(`typeof ${name}\\b|[:<|] ?${name}\\.[A-Z]`).test(file.text.slice(...offsetsOf(binding.scope)));
}

function removablePart({ id, kind, declaration }: Binding, isHarmless: (call: Node) => boolean): Node | undefined {
  const { parent } = id;
  if (parent.type === "Property") {
    const siblings: readonly Node[] = parent.parent.properties;
    const isTopLevel = parent.parent.parent === declaration;
    // What is taken out of a pattern would land in its rest.
    return isTopLevel && !siblings.some(({ type }) => type === "RestElement") ? parent : undefined;
  }
  if (kind === "import") return declaration.type === "TSImportEqualsDeclaration" ? undefined : declaration;
  if (kind === "parameter") return isFunction(declaration) && isContextParameter(declaration, id) ? id : undefined;
  const statement = declaration.type === "VariableDeclarator" ? declaration.parent : declaration;
  if (!/^(Program|BlockStatement|SwitchCase)$/.test(statement.parent?.type ?? "")) return undefined;
  if (statement.type === "FunctionDeclaration") return statement;
  if (statement.type !== "VariableDeclaration" || statement.declarations.length > 1) return undefined;
  const { init } = statement.declarations[0];
  return init && (isFunction(init) || requiredModule(init) !== undefined || findAll(init, isCall).every(isHarmless))
    ? statement
    : undefined;
}

/** The last parameter of a callback, which no caller in the user's code fills. */
function isContextParameter(fn: Node, parameter: Node): boolean {
  return (
    isFunction(fn) &&
    fn.params.length > 1 &&
    fn.params.at(-1) === parameter &&
    (fn.parent.type === "Property" || isCall(fn.parent))
  );
}

function removalOf(file: SourceFile, part: Node, all: ReadonlySet<Node>): Removal[] {
  const { parent } = part;
  if (!parent) return [];
  if (parent.type === "ImportDeclaration") {
    if (parent.specifiers.every((one) => all.has(one)))
      return part === parent.specifiers[0] ? [{ ...removeStatement(file, parent), isImport: true }] : [];
    const peers = parent.specifiers.filter(
      ({ type }) => (type === "ImportSpecifier") === (part.type === "ImportSpecifier"),
    );
    return peers.every((one) => all.has(one)) ? [] : [{ ...removeItem(file, part, peers, all), isImport: true }];
  }
  if (parent.type === "ObjectPattern") {
    const owner = parent.parent;
    if (!parent.properties.every((one) => all.has(one)))
      return [{ ...removeItem(file, part, parent.properties, all), isImport: false }];
    if (part !== parent.properties[0]) return [];
    if (isFunction(owner) && isContextParameter(owner, parent))
      return [{ ...removeItem(file, parent, owner.params), isImport: false }];
    const isPlain =
      owner.type === "VariableDeclarator" &&
      owner.parent.declarations.length === 1 &&
      (owner.init?.type === "Identifier" || requiredModule(owner.init));
    return isPlain
      ? [{ ...removeStatement(file, owner.parent), isImport: requiredModule(owner.init) !== undefined }]
      : [];
  }
  return [
    { ...(isFunction(parent) ? removeItem(file, part, parent.params) : removeStatement(file, part)), isImport: false },
  ];
}

/** Removes one item of a list with commas, and its line if it has that to itself. */
export function removeItem(
  file: SourceFile,
  item: Node,
  list: readonly Node[],
  alsoRemoved: ReadonlySet<Node> = new Set(),
): TextEdit {
  const at = list.indexOf(item);
  const [previous, next] = [list[at - 1], list[at + 1]];
  const ownLine = /^,[ \t]*\r?\n/.exec(file.text.slice(endOf(item)));
  const start = lineStart(file.text, startOf(item));
  if (ownLine && file.text.slice(start, startOf(item)).trim() === "")
    return { start, end: endOf(item) + ownLine[0].length, text: "" };
  const isAtEnd = list.slice(at + 1).every((later) => alsoRemoved.has(later));
  if (next && !isAtEnd) return { start: startOf(item), end: startOf(next), text: "" };
  return { start: previous ? endOf(previous) : startOf(item), end: endOf(item), text: "" };
}

/** Removes a statement, and its line if it has that to itself. A comment after it stays. */
export function removeStatement({ text }: SourceFile, statement: Node): TextEdit {
  const start = lineStart(text, startOf(statement));
  const [after = "", lineEnd] = /^[ \t]*(\r?\n)?/.exec(text.slice(endOf(statement), endOf(statement) + 200)) ?? [];
  const hasOwnLine = lineEnd && text.slice(start, startOf(statement)).trim() === "";
  const end = endOf(statement) + (lineEnd && !hasOwnLine ? 0 : after.length);
  return { start: hasOwnLine ? start : startOf(statement), end, text: "" };
}
