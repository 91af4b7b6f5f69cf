import { signsIn } from "../analysis/signs.ts";
import type { Node } from "../analysis/syntax/nodes.ts";
import { importsInUse } from "../analysis/used-imports.ts";
import { packageName } from "../analysis/values/modules.ts";
import { sdksOfPackage } from "../catalog/index.ts";
import { RULE_PREFIX } from "../project/config.ts";
import { realPath } from "../project/paths.ts";
import { readSource } from "../project/read.ts";
import type { Resolver } from "../project/resolve.ts";
import type { Rule } from "../rules/rule.ts";

/** What checking a file takes: no tree at all, the rules that need no known effect, or all rules. */
export type Demand = "nothing" | "handlers" | "everything";

type Glance = <T>(look: (statements: Iterable<Node>) => T) => T | undefined;

export const isDemanded = (rule: Rule, demand: Demand): boolean =>
  demand === "everything" || (demand === "handlers" && rule.needsNoEffect === true);

/**
 * Tells the files that show no effect and do nothing with one that they import, however far. It reads each imported
 * file once, from disk, and builds no tree for it. It knows nothing of the user's own effects.
 */
export class QuietFiles {
  /** By real path: whether an effect can be reached from it. */
  readonly #known = new Map<string, boolean>();
  /** By real path: the files that it imports, or null if it shows an effect itself. */
  readonly #imports = new Map<string, string[] | null>();

  constructor(
    private readonly resolver: Resolver,
    private readonly realPathOf = realPath,
  ) {}

  /** `glance` shows its callback the file's statements, or gives undefined if they do not parse. */
  demandOf(path: string, text: string, glance: Glance): Demand {
    const signs = signsIn(path, text);
    // A comment that names one of our rules may have to be reported as unused.
    if (signs.effect || text.includes(RULE_PREFIX)) return "everything";
    const inUse = glance((statements) => importsInUse(text, signs, statements));
    if (!inUse || this.#importsEffect(path, inUse)) return "everything";
    return signs.handler ? "handlers" : "nothing";
  }

  #importsEffect(path: string, specifiers: readonly string[]): boolean {
    const own = specifiers.filter((specifier) => !isSdk(specifier));
    const importer = own.length > 0 ? this.realPathOf(path) : path;
    return own.some((specifier) => {
      const imported = this.resolver.resolve(importer, specifier);
      return imported !== undefined && (this.#known.get(imported) ?? this.#reachesEffect(imported));
    });
  }

  #reachesEffect(start: string): boolean {
    const importers = new Map<string, string | undefined>([[start, undefined]]);
    for (const path of importers.keys()) {
      if (this.#known.get(path) === false) continue;
      const next = this.#importsOf(path);
      if (!next || next.some((one) => this.#known.get(one))) {
        for (let at: string | undefined = path; at !== undefined; at = importers.get(at)) this.#known.set(at, true);
        return true;
      }
      for (const one of next) if (!importers.has(one)) importers.set(one, path);
    }
    for (const path of importers.keys()) this.#known.set(path, false);
    return false;
  }

  #importsOf(path: string): string[] | null {
    let files = this.#imports.get(path);
    if (files === undefined) {
      const { text } = readSource(path);
      const signs = text === undefined ? undefined : signsIn(path, text);
      const own = signs?.effect === false ? signs.specifiers.filter((specifier) => !isSdk(specifier)) : undefined;
      this.#imports.set(path, (files = own?.flatMap((one) => this.resolver.resolve(path, one) ?? []) ?? null));
    }
    return files;
  }
}

const isSdk = (specifier: string): boolean => sdksOfPackage(packageName(specifier)).length > 0;
