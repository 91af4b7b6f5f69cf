import type { SourceFile } from "../source.ts";
import type { Binding } from "../syntax/file-index.ts";
import { accessPath, declaredName, type FunctionNode, type Identifier, type Node } from "../syntax/nodes.ts";
import { bindingOf, lookup, referencesTo } from "../syntax/scope.ts";
import { exportedNamesOf } from "../values/exports.ts";
import { fileFrame, type Ref } from "../values/frame.ts";
import { passes } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";
import { framesWith, importsOf, membersNamed, usesOfName } from "./mentions.ts";

/** The variable that names a function, and whether other files may use it. */
export function nameOfFunction(file: SourceFile, fn: FunctionNode): { binding?: Binding; isExported: boolean } {
  const binding = lookup(file, declaredName(fn) ?? "", fn.parent);
  if (!binding || (binding.declaration !== fn && binding.declaration !== fn.parent)) return { isExported: true };
  return { binding, isExported: exportedNamesOf(file, binding).length > 0 };
}

/** The expressions in the package that name a function, less those that only import or export it. */
export function usesOfFunction({ node: fn, frame }: Ref<FunctionNode>): Ref[] {
  const top = fileFrame(frame.world, frame.file);
  const { binding } = nameOfFunction(frame.file, fn);
  const own = (binding ? referencesTo(frame.file, binding) : []).map((node) => ({ node, frame: top }));
  const isDefault = fn.parent.type === "ExportDefaultDeclaration";
  const name = isDefault ? undefined : declaredName(fn);
  const isMember = /^(Property|MethodDefinition|PropertyDefinition|AssignmentExpression)$/.test(fn.parent.type);
  const exported = binding ? exportedNamesOf(frame.file, binding) : isDefault ? ["default"] : [];
  const imported = exported.flatMap((one) => importsOf(top, one === "default" ? undefined : one, fn));
  return [...own, ...(name && isMember ? membersNamed(top, name, fn) : imported)].filter(({ node }) => !isLink(node));
}

/** A part of an `import`, an `export`, `module.exports = { pay }` or `const { pay } = require(…)`. */
function isLink(node: Node): boolean {
  const holder = node.parent?.type === "Property" ? node.parent.parent : node;
  const { parent } = holder;
  if (parent?.type === "VariableDeclarator") return parent.id === holder;
  if (parent?.type === "AssignmentExpression") return !!accessPath(parent.left)?.names.includes("exports");
  return /Specifier$|^ExportDefault/.test(parent?.type ?? "");
}

/** The uses of a variable, and if it is exported, those in the files that import it. */
export function usesOfVariable({ node: id, frame }: Ref<Identifier>): Ref[] {
  const binding = bindingOf(frame.file, id);
  const own = (binding ? referencesTo(frame.file, binding) : []).map((node) => ({ node, frame }));
  const { declaration } = binding ?? {};
  if (binding?.scope !== frame.file.ast || declaration?.type !== "VariableDeclarator") return own;
  const isThis = (use: Ref): boolean =>
    resolve(use).some(({ trail }) => passes(trail, ({ node }) => node === declaration.init));
  const others = framesWith(frame, { words: [id.name] }).filter(({ file }) => file !== frame.file);
  return [...own, ...others.flatMap((other) => usesOfName(other, id.name)).filter(isThis)];
}
