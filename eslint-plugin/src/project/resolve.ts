import { dirname } from "node:path";
import { ResolverFactory, type NapiResolveOptions } from "oxc-resolver";
import { isDeclarationFile, isInNodeModules, isSourceFile, SOURCE_EXTENSIONS } from "./file-kinds.ts";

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

export function createResolver(): Resolver {
  const withTsconfig = new ResolverFactory({ ...OPTIONS, tsconfig: "auto" });
  const plain = new ResolverFactory(OPTIONS);
  // By folder: its files get the same answers.
  const known = new Map<string, Map<string, string | undefined>>();

  function ask(importer: string, specifier: string): string | undefined {
    let result = withTsconfig.resolveFileSync(importer, specifier);
    // A broken tsconfig fails every import under it, even a relative one.
    if (result.error && /tsconfig/i.test(result.error)) result = plain.sync(dirname(importer), specifier);
    const { path } = result;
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
      withTsconfig.clearCache();
      plain.clearCache();
    },
  };
}
