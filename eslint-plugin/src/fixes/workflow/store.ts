import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { dirname, extname, relative, sep } from "node:path";
import { mayPass, runtimeCallsNear } from "../../analysis/keys/runtime-calls.ts";
import type { SourceFile } from "../../analysis/source.ts";
import { statementAround } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { argumentsOf, functionAround, spellingsIn, spells, stringOf } from "../../analysis/syntax/nodes.ts";
import type { CallNode } from "../../analysis/syntax/nodes.ts";
import type { Frame, Ref } from "../../analysis/values/frame.ts";
import { requiredModule } from "../edit/imports.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { NEEDS_STORE } from "../edit/set-up.ts";

const STRICT_REDIS =
  "Nothing is sent unless Redis has `appendonly yes`, `appendfsync always` and `maxmemory-policy noeviction`.";
const MAX_FILES = 400;

/** The call by which the program chooses its store. */
export const storeNear = (frames: readonly Frame[]): Ref<CallNode> | undefined =>
  runtimeCallsNear(frames, "configure").find((call) => mayPass(call, 0, "store"));

/** For a single guard or lock: loads the program's store, or notes that it has none. */
export function needStore(rewrite: Rewrite): void {
  if (!rewrite.tryTo(() => loadStore(rewrite, rewrite.frame))) rewrite.needs.add(NEEDS_STORE);
}

/** Sees to it that the store is chosen in every process that loads the frame's file. */
export function loadStore(from: Rewrite, frame: Frame): void {
  const choice = storeNear([frame]);
  need(choice, "noStore");
  const [options] = argumentsOf(choice.node);
  if (options && spells(options, /^redisStore$/) && !spells(options, /^acceptDataLoss$/)) from.risks.add(STRICT_REDIS);
  if (options && spells(options, /^memoryStore$/))
    from.risks.add("The program's store is in memory, so it binds one process, until that ends.");
  const { file } = choice.frame;
  if (loads(frame, frame.file, file) || loads(frame, file, frame.file)) return;
  // A component's script runs when it is shown, and not when it is imported.
  need(!file.scripts, "storeElsewhere");
  // To import a program's entry would start that program.
  const isEntry = !/\bexports?\b/.test(file.text) && specifiersIn(file).some((one) => one.startsWith("."));
  need(!isEntry || onlyChooses(choice), "storeElsewhere");
  from.at({ frame }).importForEffect(specifierOf(frame, file));
}

/** Whether all that loading the file runs is the choice, and the making of what that is given. */
function onlyChooses({ node: choice, frame: { file } }: Ref<CallNode>): boolean {
  const given = spellingsIn(choice);
  const servesChoice = (call: CallNode): boolean => {
    const statement = statementAround(call);
    return (
      statement === statementAround(choice) ||
      requiredModule(call) !== undefined ||
      (statement.type === "VariableDeclaration" &&
        statement.declarations.every(({ id }) => id.type === "Identifier" && given.includes(id.name)))
    );
  };
  return !functionAround(choice) && (indexOf(file).bodies.get(file.ast)?.calls ?? []).every(servesChoice);
}

/** The modules that loading a file loads. Compilers drop an import of types. */
function specifiersIn(file: SourceFile): string[] {
  const { imports, calls } = indexOf(file);
  const isOfTypes = ({ importKind, specifiers }: (typeof imports)[number]): boolean =>
    importKind === "type" ||
    (specifiers.length > 0 &&
      specifiers.every(
        (one) => (one.type === "ImportSpecifier" && one.importKind === "type") || !isUsed(file, one.local.name),
      ));
  const passedOn = file.ast.body.flatMap(
    (one) =>
      ("source" in one && one.type !== "ImportDeclaration" && one.exportKind !== "type" && stringOf(one.source)) || [],
  );
  const isAtTop = (call: CallNode): boolean => !functionAround(call) && statementAround(call).parent === file.ast;
  const required = calls.flatMap((call) => (isAtTop(call) && requiredModule(call)) || []);
  return [...imports.filter((one) => !isOfTypes(one)).map(({ source }) => source.value), ...passedOn, ...required];
}

const isUsed = (file: SourceFile, name: string): boolean =>
  (indexOf(file).identifiers.get(name) ?? []).some(
    ({ parent }) => !/^(Import|TS(Type|Qualified|Class|Interface))/.test(parent.type),
  );

function loads({ world: { project } }: Frame, start: SourceFile, wanted: SourceFile): boolean {
  const seen = new Map([[start.path, start]]);
  for (const [path, file] of seen) {
    if (path === wanted.path) return true;
    if (seen.size > MAX_FILES) continue;
    for (const next of specifiersIn(file).flatMap((one) => project.importFile(path, one) ?? []))
      if (!seen.has(next.path)) seen.set(next.path, next);
  }
  return false;
}

/** Spelled as the file's own imports are: by an alias or a relative path, with or without an extension. */
function specifierOf({ world: { project }, file }: Frame, target: SourceFile): string {
  const own = specifiersIn(file).filter((one) => project.importFile(file.path, one));
  const [written, path] = [extname(target.path), target.path.replaceAll(sep, "/")];
  const compiled = written.replace(/tsx?$/, "js");
  // A workspace's package is found by its `exports`, so its name shows nothing of how files are found.
  const isPackage = (one: string): boolean =>
    project.dependencyOn(file.path, /^(@[^/]+\/)?[^/]*/.exec(one)?.[0] ?? "").is !== "missing";
  const files = own.filter((one) => !isPackage(one));
  const usual = files.find((one) => /\.[cm]?[jt]sx?$/.test(one));
  // The compiled name resolves everywhere but in Next.js, and under Node's type stripping, where the neighbours show it.
  const needsNone = files.length > 0 || isPackage("next");
  const extension = usual ? (/tsx?$/.test(usual) ? written : compiled) : needsNone ? "" : compiled;
  const stem = path.slice(0, -written.length).replace(/\/index$/, extension ? "$&" : "");
  // An alias stands for a folder, which the file's own import shows. A workspace's `@scope/` stands for none.
  const aliased = own.flatMap((one) => {
    const [, alias, rest = ""] = /^([^.][^/]*\/)(.*?)(?:\.[cm]?[jt]sx?)?$/.exec(one) ?? [];
    const reached = (project.importFile(file.path, one)?.path ?? "").replaceAll(sep, "/");
    const ending = [rest, `${rest}/index`].find((end) => reached.replace(/\.\w+$/, "").endsWith(`/${end}`));
    const folder = ending && reached.slice(0, reached.lastIndexOf(`/${ending}`) + 1);
    return alias && folder && stem.startsWith(folder) ? alias + stem.slice(folder.length) : [];
  });
  const stems = [
    ...aliased,
    relative(dirname(file.path), stem)
      .replaceAll(sep, "/")
      .replace(/^(?!\.\.\/)/, "./"),
  ];
  const found = stems
    .map((one) => one + extension)
    .find((one) => project.importFile(file.path, one)?.path === target.path);
  // A path into another package would be built as a part of this one, away from its dependencies.
  const packageAt = (place: string): string | undefined => project.dependencyOn(place, RUNTIME_PACKAGE).folder;
  const isReachedByPath = (one: string): boolean =>
    packageAt(project.importFile(file.path, one)?.path ?? "") === packageAt(target.path);
  need(found && (packageAt(file.path) === packageAt(target.path) || files.some(isReachedByPath)), "storeElsewhere");
  return found;
}
