// Stands in for oxc-resolver in the extension. That is a port of enhanced-resolve, which is JavaScript and so runs on
// every platform. Its WebAssembly build would not do: it knows only POSIX paths.
import fs from "node:fs";
import { isBuiltin } from "node:module";
import enhanced from "enhanced-resolve";
import type { NapiResolveOptions, ResolveResult } from "oxc-resolver";
import { realPath } from "../../../eslint-plugin/src/project/paths.ts";

export class ResolverFactory {
  readonly #files = new enhanced.CachedInputFileSystem(fs, Infinity);
  readonly #resolver: enhanced.Resolver;

  constructor({ extensions, extensionAlias, conditionNames, mainFields }: NapiResolveOptions) {
    this.#resolver = enhanced.ResolverFactory.createResolver({
      extensions,
      extensionAlias,
      conditionNames,
      mainFields: [mainFields ?? []].flat(),
      fileSystem: this.#files,
      useSyncFileSystemCalls: true,
      symlinks: false,
    });
  }

  sync(folder: string, specifier: string): ResolveResult {
    try {
      const path = !isBuiltin(specifier) && this.#resolver.resolveSync({}, folder, specifier);
      // It escapes a `#` in a path.
      return path ? { path: realPath(path.replaceAll("\0#", "#")) } : { error: "Not a file" };
    } catch {
      return { error: "Not found" };
    }
  }

  clearCache(): void {
    this.#files.purge();
  }
}
