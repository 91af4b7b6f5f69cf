import { attached } from "../attached.ts";
import type { SourceFile } from "../source.ts";
import { indexOf, namesBoundBy, type Binding } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  isFunction,
  keyName,
  propertyNamed,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { Node } from "../syntax/nodes.ts";
import { lookup } from "../syntax/scope.ts";

type Export = { readonly node: Node } | { readonly from: string; readonly name: string | undefined };

interface Exports {
  readonly named: Map<string, Export[]>;
  /** The modules that are passed on whole. */
  readonly stars: string[];
  /** What `module.exports` is set to. */
  readonly whole: Node[];
}

/** What a file exports, as a module or in CommonJS. */
export const exportsOf = attached((file: SourceFile): Exports => {
  const table: Exports = { named: new Map(), stars: [], whole: [] };
  addModuleExports(file, table);
  addCommonJsExports(file, table);
  return table;
});

/** The names under which other files can have a variable. `default` also stands for the whole of `module.exports`. */
export const exportedNamesOf = (file: SourceFile, binding: Binding): readonly string[] =>
  namesByBinding(file).get(binding) ?? [];

const namesByBinding = attached((file: SourceFile): Map<Binding | undefined, string[]> => {
  const names = new Map<Binding | undefined, string[]>();
  for (const { name, node } of exportedValuesIn(file)) {
    const id = isFunction(node) && node.id ? node.id : unwrap(node);
    const binding = id.type === "Identifier" ? lookup(file, id.name, file.ast) : undefined;
    names.set(binding, [...(names.get(binding) ?? []), name]);
  }
  return names;
});

/** What the file's own code gives to each name, the members of `module.exports = { … }` included. */
export const exportedValuesIn = attached((file: SourceFile): readonly { name: string; node: Node }[] => {
  const { named, whole } = exportsOf(file);
  const membersOf = (value: Node): { name: string; node: Node }[] =>
    value.type === "ObjectExpression"
      ? value.properties.flatMap((one) =>
          one.type === "Property" ? { name: keyName(one) ?? "", node: one.value } : [],
        )
      : [{ name: "default", node: value }];
  return [
    ...[...named].flatMap(([name, entries]) =>
      entries.flatMap((one) => ("node" in one ? { name, node: one.node } : [])),
    ),
    ...whole.map(unwrap).flatMap(membersOf),
  ];
});

function add({ named }: Exports, name: string | undefined, entry: Export): void {
  if (name !== undefined) named.set(name, [...(named.get(name) ?? []), entry]);
}

const exportName = (key: Node): string | undefined => keyName({ key, computed: false });

function addModuleExports(file: SourceFile, table: Exports): void {
  for (const statement of file.ast.body) {
    if (statement.type === "ExportDefaultDeclaration") add(table, "default", { node: statement.declaration });
    else if (statement.type === "TSExportAssignment") table.whole.push(statement.expression);
    else if (statement.type === "ExportAllDeclaration") {
      if (statement.exported)
        add(table, exportName(statement.exported), { from: statement.source.value, name: undefined });
      else table.stars.push(statement.source.value);
    } else if (statement.type === "ExportNamedDeclaration") {
      const { declaration, source, specifiers } = statement;
      for (const { exported, local } of specifiers) {
        add(table, exportName(exported), source ? { from: source.value, name: exportName(local) } : { node: local });
      }
      if (!declaration || declaration.type === "TSDeclareFunction") continue;
      const declared = declaration.type === "VariableDeclaration" ? declaration.declarations : [declaration];
      for (const id of declared.flatMap((one) => namesBoundBy(one.id))) add(table, id.name, { node: id });
    }
  }
}

function addCommonJsExports(file: SourceFile, table: Exports): void {
  const { assignments, bodies, identifiers } = indexOf(file);
  if (!identifiers.has("exports") && !identifiers.has("module")) return;
  for (const { left, right } of assignments) {
    const target = /^(?:module\.)?exports(?:\.([^.]+))?$/.exec(accessPath(left)?.names.join(".") ?? "");
    if (!target || isVoid(right)) continue;
    if (target[1] === undefined) table.whole.push(right);
    else add(table, target[1], { node: right });
  }
  // The helpers through which tsc and esbuild pass exports on.
  for (const call of bodies.get(file.ast)?.calls ?? []) {
    const [first, second, third] = argumentsOf(call);
    const name = calleeName(call);
    if (name === "__exportStar" && first?.type === "CallExpression") {
      const specifier = stringOf(first.arguments[0]);
      if (specifier !== undefined) table.stars.push(specifier);
    } else if (name === "defineProperty" && first?.type === "Identifier" && first.name === "exports") {
      addGetter(file, table, stringOf(second), propertyNamed(third, "get")?.value);
    } else if (name === "__export" && second?.type === "ObjectExpression") {
      for (const entry of second.properties) {
        if (entry.type === "Property") addGetter(file, table, keyName(entry), entry.value);
      }
    }
  }
}

function addGetter(file: SourceFile, table: Exports, name: string | undefined, getter: Node | undefined): void {
  if (!isFunction(getter)) return;
  const node =
    getter.body.type === "BlockStatement" ? indexOf(file).bodies.get(getter)?.returns[0]?.argument : getter.body;
  if (node) add(table, name, { node });
}

function isVoid(node: Node): boolean {
  const value = unwrap(node);
  return value.type === "AssignmentExpression" ? isVoid(value.right) : value.type === "UnaryExpression";
}
