import { sdksOfPackage } from "../../catalog/index.ts";
import type { SourceFile } from "../source.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { exportsOf } from "./exports.ts";
import { fileFrame, perFile, type Frame } from "./frame.ts";
import type { Origin, Path, Search, Trail } from "./origin.ts";

/** What comes before a package's name: a scheme, or a CDN's host with its folders for builds and registries. */
const BEFORE_NAME = /^(?:(?:node|npm|jsr):\/?|https?:\/\/[^/]+\/(?:(?:v\d+|stable|x|npm|jsr)\/)*(?:npm:|\*)?)/;

/** `stripe` for `stripe/lib/x`, `npm:stripe@17` and a CDN's `/stripe@17?target=deno`. `fs` for `node:fs/promises`. */
function packageName(specifier: string): string {
  const name = /^(?:@[^/]*\/)?[^/@?]*/.exec(specifier.replace(BEFORE_NAME, ""))?.[0] ?? "";
  // JSR has only scoped names, so `openai` is `@openai/openai` there.
  return /^jsr:|\/jsr\//.test(specifier) ? name.replace(/^@(.+)\/\1$/, "$1") : name;
}

interface Import {
  readonly specifier: string;
  readonly packageName: string;
  /** Filled in when first needed. Null for a package. */
  file: SourceFile | null | undefined;
}

const importsOf = perFile(() => new Map<string, Import>());

function importOf({ world, file }: Frame, written: string): Import {
  const imports = importsOf(fileFrame(world, file));
  let found = imports.get(written);
  if (!found) {
    const specifier = world.project.mapImport(file.path, written);
    const name = packageName(specifier);
    // An SDK stays an SDK even in its own repository.
    const isPackage = BEFORE_NAME.test(specifier) || sdksOfPackage(name).length > 0;
    imports.set(written, (found = { specifier, packageName: name, file: isPackage ? null : undefined }));
  }
  return found;
}

/** The name of the package behind a specifier, if it is one. */
export const importedPackage = (frame: Frame, specifier: string): string => importOf(frame, specifier).packageName;

/** The user's own file behind a specifier. */
export function importedFile(frame: Frame, specifier: string): SourceFile | undefined {
  const found = importOf(frame, specifier);
  if (found.file === undefined) found.file = frame.world.project.importFile(frame.file.path, found.specifier) ?? null;
  return found.file ?? undefined;
}

/** A step in the search for an export: a module, and the path that is wanted from it. */
interface Lead {
  readonly importer: Frame;
  readonly target: string | SourceFile;
  readonly path: Path;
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
  if (!first) {
    const name = importedPackage(from, module as string);
    return [{ kind: isRelative(name) ? "opaque" : "package", name, path: wanted, trail }];
  }
  const own = typeof wanted[0] === "string" ? exportsOf(first).named.get(wanted[0]) : undefined;
  const sole = own?.length === 1 ? own[0] : undefined;
  if (sole && "node" in sole) {
    const origins = search.follow({ node: sole.node, frame: fileFrame(from.world, first) }, wanted.slice(1), trail);
    return origins.length > 0 ? origins : [{ kind: "opaque", name: "", path: wanted, trail }];
  }

  const leads: Lead[] = [{ importer: from, target: module, path: wanted }];
  const visited = new Set<string>();
  const [found, fromPackages]: [Origin[], Origin[]] = [[], []];
  for (let lead; (lead = leads.pop());) {
    const { importer, target, path } = lead;
    const file = typeof target === "string" ? importedFile(importer, target) : target;
    if (!file) {
      const name = importedPackage(importer, target as string);
      found.push({ kind: isRelative(name) ? "opaque" : "package", name, path, trail });
      continue;
    }
    const [step, ...rest] = path;
    const name = typeof step === "string" ? step : "";
    if (visited.size === visited.add(`${name} ${file.path}`).size) continue;

    const frame = fileFrame(importer.world, file);
    const { named, stars, whole } = exportsOf(file);
    const onward = (target: Lead["target"], path: Path): void => void leads.push({ importer: frame, target, path });
    const takesAll = search.inProject !== undefined && name === ELEMENT;
    if (takesAll) for (const star of stars) onward(star, path);
    const entries = takesAll && named.size + stars.length > 0 ? [...named.values()].flat() : named.get(name);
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
      const { holder, packages } = behindStars(frame, name);
      if (holder) onward(holder, path);
      else for (const one of packages) fromPackages.push({ kind: "package", name: one, path, trail });
    }
  }
  if (found.length > 0) return found;
  return fromPackages.length > 0 ? fromPackages : [{ kind: "opaque", name: "", path: wanted, trail }];
}

const isRelative = (packageName: string): boolean => /^\.*$/.test(packageName);

interface BehindStars {
  /** The first of the user's modules that has the name. */
  readonly holder: SourceFile | undefined;
  /** Failing that, those that could have it. */
  readonly packages: readonly string[];
}

const namesBehindStars = perFile(() => new Map<string, BehindStars>());

/** Where `export *` leads for a name. An index file may pass on hundreds of modules, so each name is sought once. */
function behindStars(index: Frame, name: string): BehindStars {
  const known = namesBehindStars(index);
  let found = known.get(name);
  if (!found) known.set(name, (found = searchStars(index, name)));
  return found;
}

function searchStars(index: Frame, name: string): BehindStars {
  const starsOf = (frame: Frame): [Frame, string][] => exportsOf(frame.file).stars.map((star) => [frame, star]);
  const pending = starsOf(index).reverse();
  const visited = new Set([index.file]);
  const packages: string[] = [];
  for (let next; (next = pending.pop());) {
    const [file, packageName] = [importedFile(...next), importedPackage(...next)];
    if (!file && !isRelative(packageName)) packages.push(packageName);
    if (!file || visited.size === visited.add(file).size) continue;
    const { named, whole } = exportsOf(file);
    if (named.has(name) || whole.length > 0) return { holder: file, packages: [] };
    pending.push(...starsOf(fileFrame(index.world, file)).reverse());
  }
  return { holder: undefined, packages };
}
