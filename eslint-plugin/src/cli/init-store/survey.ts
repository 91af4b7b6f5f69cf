import { dirname } from "node:path";
import { analyse } from "../../analysis/facts.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import { runtimeCallsIn } from "../../analysis/keys/runtime-calls.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { stringOf, walk, type CallNode, type Node } from "../../analysis/syntax/nodes.ts";
import { fileFrame, perFile, type Frame } from "../../analysis/values/frame.ts";
import { importedFile } from "../../analysis/values/modules.ts";
import { requiredModule } from "../../fixes/edit/imports.ts";
import { isRecord } from "../../project/json.ts";
import { manifestIn } from "../../project/manifests.ts";
import { findUp } from "../../project/paths.ts";
import { createProject } from "../../project/project.ts";
import { findTargets } from "../targets.ts";

/** The source files below a folder, tests aside, in one analysis. */
export function filesBelow(folder: string): Frame[] {
  const project = createProject({ cacheSize: Infinity, isFrozen: true, sharesWork: true });
  const targets = findTargets([folder], { baseline: false });
  const files = targets.flatMap(({ realPath }) => project.load(realPath).file ?? []);
  if (!files[0]) return [];
  const view = project.viewFrom(files[0], targets[0]?.config.vocabulary);
  const world = analyse(files[0], view).answer((frame) => frame.world);
  return files.map((file) => fileFrame(world, file));
}

/** The folder of the nearest package.json. */
export const packageOf = perFile(({ file }) => dirname(findUp(dirname(file.path), ["package.json"]) ?? file.path));

function specifierIn(node: Node): string | undefined {
  switch (node.type) {
    case "ImportDeclaration":
      return node.importKind === "type" ? undefined : node.source.value;
    case "ExportAllDeclaration":
    case "ExportNamedDeclaration":
      return node.exportKind === "type" ? undefined : node.source?.value;
    case "ImportExpression":
      return stringOf(node.source);
    case "TSExternalModuleReference":
      return stringOf(node.expression);
    default:
      return requiredModule(node);
  }
}

/** What a file loads when it runs, as it is written. */
export const specifiersIn = perFile(({ file }) => {
  const found = new Set<string | undefined>();
  walk(file.ast, (node) => void found.add(specifierIn(node)));
  return [...found].filter((specifier) => specifier !== undefined);
});

export const importsOf = perFile((frame) =>
  specifiersIn(frame).flatMap((specifier) => {
    const file = importedFile(frame, specifier);
    return file ? fileFrame(frame.world, file) : [];
  }),
);

/** These files, and all that they load. */
export function loadedBy(frames: readonly Frame[]): Set<Frame> {
  const loaded = new Set(frames);
  for (const frame of loaded) for (const imported of importsOf(frame)) loaded.add(imported);
  return loaded;
}

const isToolOrJob = ({ spec }: Handler): boolean => spec.kind === "tool" || spec.kind === "job";

/** Whether a file declares a tool or a job, or has a guard already. */
export const holdsWork = perFile(
  (frame) =>
    handlersIn(frame).some(isToolOrJob) ||
    ["guardEffect", "guardDecision"].some((name) => runtimeCallsIn(frame, name).length > 0),
);

/** The calls that run when a file is loaded. */
export const topLevelCallsIn = ({ file }: Frame): CallNode[] => indexOf(file).bodies.get(file.ast)?.calls ?? [];

/** A package's code, as far as its store cares. */
export interface App {
  readonly folder: string;
  /** Its own files that are checked, and not only loaded. */
  readonly sources: readonly Frame[];
  /** Its own files, and those of other packages that they load. */
  readonly files: readonly Frame[];
  /** For each process that runs a tool or a job, the files that it loads. */
  readonly programs: readonly ReadonlySet<Frame>[];
  /** Whether it runs only as a part of another package, which chooses the store. */
  readonly isLibrary: boolean;
}

export function appIn(folder: string, all: readonly Frame[]): App {
  const own = all.filter((frame) => packageOf(frame) === folder);
  const imported = new Set(own.flatMap(importsOf));
  const programs = own
    .filter((frame) => !imported.has(frame))
    .map((entry) => loadedBy([entry]))
    .filter((loaded) => [...loaded].some(holdsWork));
  // In a circle of imports, no file is the first.
  const inCircles = own.filter((frame) => holdsWork(frame) && !programs.some((loaded) => loaded.has(frame)));
  const isLoadedByOthers = all.some(
    (frame) => packageOf(frame) !== folder && importsOf(frame).some((one) => packageOf(one) === folder),
  );
  const { bin, scripts } = manifestIn(folder) ?? {};
  const canBeStarted =
    !!bin || (isRecord(scripts) && Object.keys(scripts).some((name) => /^(start|deploy|serve|worker)/.test(name)));
  const files = [...loadedBy(own)];
  return {
    folder,
    sources: own,
    files,
    programs: [...programs, ...inCircles.map((frame) => loadedBy([frame]))],
    isLibrary: isLoadedByOthers && !canBeStarted,
  };
}
