import { sdksOfPackage } from "../../catalog/index.ts";
import { attached } from "../attached.ts";
import type { SourceFile } from "../source.ts";
import { indexOf, namesBoundBy } from "../syntax/file-index.ts";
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
import { fileFrame, remembered, type Frame } from "./frame.ts";
import type { Origin, Path, Search, Trail } from "./origin.ts";

type Export = { readonly node: Node } | { readonly from: string; readonly name: string | undefined };

interface Exports {
  readonly named: Map<string, Export[]>;
  /** The modules that are passed on whole. */
  readonly stars: string[];
  /** What `module.exports` is set to. */
  readonly whole: Node[];
}

/** `stripe` for `stripe/lib/x`, `fs` for `node:fs/promises`. */
export function packageName(specifier: string): string {
  return /^(?:(?:node|npm|jsr):)?(@[^/]*\/[^/@]*|[^/@]*)/.exec(specifier)?.[1] ?? "";
}

interface Import {
  readonly packageName: string;
  readonly file: SourceFile | undefined;
}

const importsOf = remembered(() => new Map<string, Import>());

function importOf({ world, file }: Frame, specifier: string): Import {
  const imports = importsOf({ node: file.ast, frame: fileFrame(world, file) });
  let found = imports.get(specifier);
  if (!found) {
    const name = packageName(specifier);
    // An SDK stays an SDK even in its own repository.
    const isPackage = specifier.startsWith("node:") || sdksOfPackage(name).length > 0;
    imports.set(
      specifier,
      (found = { packageName: name, file: isPackage ? undefined : world.project.importFile(file.path, specifier) }),
    );
  }
  return found;
}

/** The user's own file behind a specifier. */
export const importedFile = (frame: Frame, specifier: string): SourceFile | undefined =>
  importOf(frame, specifier).file;

/** A step in the search for an export: a module, and the path that is wanted from it. */
interface Lead {
  readonly importer: Frame;
  readonly target: string | SourceFile;
  readonly path: Path;
  /** It was reached by `export *`, so another module may be the one. */
  readonly isGuess: boolean;
}

/** A loop and not a recursion, as re-exports can be chained without end. */
export function followModule(
  search: Search,
  from: Frame,
  module: Lead["target"],
  wanted: Path,
  trail: Trail,
): Origin[] {
  // Nearly always, the module declares the name itself.
  const first = typeof module === "string" ? importedFile(from, module) : module;
  const own = first && typeof wanted[0] === "string" ? exportsOf(first).named.get(wanted[0]) : undefined;
  const sole = own?.length === 1 ? own[0] : undefined;
  if (first && sole && "node" in sole) {
    const origins = search.follow({ node: sole.node, frame: fileFrame(from.world, first) }, wanted.slice(1), trail);
    return origins.length > 0 ? origins : [{ kind: "opaque", name: "", path: wanted, trail }];
  }

  const leads: Lead[] = [{ importer: from, target: module, path: wanted, isGuess: false }];
  const visited = new Set<string>();
  const [found, fromPackages]: [Origin[], Origin[]] = [[], []];
  for (let lead; (lead = leads.pop());) {
    const { importer, target, path, isGuess } = lead;
    if (isGuess && found.length > 0) continue;
    const file = typeof target === "string" ? importedFile(importer, target) : target;
    if (!file) {
      const name = importOf(importer, target as string).packageName;
      const kind = /^\.*$/.test(name) ? "opaque" : "package";
      if (!isGuess || kind === "package") (isGuess ? fromPackages : found).push({ kind, name, path, trail });
      continue;
    }
    const [step, ...rest] = path;
    const name = typeof step === "string" ? step : "";
    if (visited.size === visited.add(`${name} ${file.path}`).size) continue;

    const frame = fileFrame(importer.world, file);
    const { named, stars, whole } = exportsOf(file);
    const onward = (target: Lead["target"], path: Path, isGuess = false): void =>
      void leads.push({ importer: frame, target, path, isGuess });
    const entries = named.get(name);
    if (entries) {
      for (const entry of entries) {
        if ("node" in entry) found.push(...search.follow({ node: entry.node, frame }, rest, trail));
        else onward(entry.from, entry.name === undefined ? rest : [entry.name, ...rest]);
      }
    } else if (name === "default") {
      onward(file, rest); // To an importer, the default export of a CommonJS file is the whole of it.
    } else if (whole.length > 0) {
      found.push(...whole.flatMap((node) => search.follow({ node, frame }, path, trail)));
    } else {
      for (const star of stars.toReversed()) onward(star, path, true);
    }
  }
  if (found.length > 0) return found;
  return fromPackages.length > 0 ? fromPackages : [{ kind: "opaque", name: "", path: wanted, trail }];
}

const exportsOf = attached((file: SourceFile): Exports => {
  const table: Exports = { named: new Map(), stars: [], whole: [] };
  addModuleExports(file, table);
  addCommonJsExports(file, table);
  return table;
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
