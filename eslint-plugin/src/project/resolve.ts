import { isBuiltin } from "node:module";
import { basename, dirname } from "node:path";
import { ResolverFactory, type NapiResolveOptions } from "oxc-resolver";
import { Aliases } from "./aliases.ts";
import { SOURCE_EXTENSIONS, isDeclarationFile, isInNodeModules, isSourceFile } from "./file-kinds.ts";
import { createWorkspaces } from "./workspaces.ts";

export interface Resolver {
  /** The real path of the user's own source file that `specifier` names from the file `importer`. */
  resolve(importer: string, specifier: string): string | undefined;
  /** Forgets what it has seen of the disk. */
  refresh(): void;
}

const OPTIONS: NapiResolveOptions = {
  extensions: SOURCE_EXTENSIONS,
  // The source comes before what was compiled from it.
  extensionAlias: {
    ".js": [".ts", ".tsx", ".js", ".jsx"],
    ".jsx": [".tsx", ".jsx"],
    ".mjs": [".mts", ".mjs"],
    ".cjs": [".cts", ".cjs"],
  },
  conditionNames: ["source", "node", "import", "require"],
  mainFields: ["source", "module", "main"],
  builtinModules: true,
  nodePath: false,
};

const PACKAGE_SPECIFIER = /^((?:@[^/]+\/)?[\w-][^/]*)(\/.*)?$/;

export function createResolver(): Resolver {
  let aliases = new Aliases();
  const files = new ResolverFactory(OPTIONS);
  // By folder: its files get the same answers.
  const known = new Map<string, Map<string, string | undefined>>();
  const workspaces = createWorkspaces();

  function lookUp(importer: string, specifier: string): string | undefined {
    for (const target of aliases.targetsOf(importer, specifier)) {
      // From its own folder, whose name may hold anything.
      const { path } = files.sync(dirname(target), `./${basename(target)}`);
      if (path) return path;
    }
    return files.sync(dirname(importer), specifier).path;
  }

  /** A package of the same monorepo that is not installed, or whose entry points are not built. */
  function lookUpSibling(importer: string, specifier: string): string | undefined {
    const [, name, subpath = ""] = PACKAGE_SPECIFIER.exec(specifier) ?? [];
    const folder = name && !isBuiltin(specifier) ? workspaces.packageFolder(dirname(importer), name) : undefined;
    if (!folder) return undefined;
    const guesses = [
      specifier,
      `.${subpath || "/"}`,
      `./src${subpath.replace(/^\/(dist|build|lib)(?=\/|$)/, "") || "/"}`,
    ];
    for (const guess of guesses) {
      const { path } = files.sync(folder, guess);
      if (path) return path;
    }
    return undefined;
  }

  function ask(importer: string, specifier: string): string | undefined {
    const path = lookUp(importer, specifier) ?? lookUpSibling(importer, specifier);
    return path && isSourceFile(path) && !isDeclarationFile(path) && !isInNodeModules(path) ? path : undefined;
  }

  return {
    resolve(importer, specifier) {
      const folder = dirname(importer);
      let answers = known.get(folder);
      if (!answers) known.set(folder, (answers = new Map()));
      if (!answers.has(specifier)) answers.set(specifier, ask(importer, specifier));
      return answers.get(specifier);
    },
    refresh() {
      known.clear();
      workspaces.refresh();
      aliases = new Aliases();
      files.clearCache();
    },
  };
}
