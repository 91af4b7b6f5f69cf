import type { Link } from "../analysis/signs/links.ts";
import { mayAct, mayWriteFiles } from "../analysis/signs/reach.ts";
import { mayDeclareHandler, mayGiveContext, mayMisuseFiles } from "../analysis/signs/roles.ts";
import { signsIn } from "../analysis/signs/signs.ts";
import { importsInUse } from "../analysis/signs/used-imports.ts";
import type { Node } from "../analysis/syntax/nodes.ts";
import { RULE_PREFIX } from "../project/config.ts";
import { realPath } from "../project/paths.ts";
import type { Resolver } from "../project/resolve.ts";
import type { Rule } from "../rules/rule.ts";
import { ImportReach } from "./import-reach.ts";

/** What checking a file takes: no tree at all, the rules that need no known effect, or all rules. */
export type Demand = "nothing" | "handlers" | "everything";

type Glance = <T>(look: (statements: Iterable<Node>) => T) => T | undefined;

export const isDemanded = (rule: Rule, demand: Demand): boolean =>
  demand === "everything" || (demand === "handlers" && rule.needsNoEffect === true);

/**
 * Tells the files that show no effect and do nothing with one that they import, however far. It knows nothing of the
 * user's own effects.
 */
export class QuietFiles {
  readonly #imports: ImportReach;

  constructor(
    resolver: Resolver,
    private readonly realPathOf = realPath,
  ) {
    this.#imports = new ImportReach(resolver);
  }

  /** `glance` shows its callback the file's statements, or gives undefined if they do not parse. */
  demandOf(path: string, text: string, glance: Glance): Demand {
    const signs = signsIn(text);
    // A comment that names one of our rules may have to be reported as unused.
    if (mayAct(signs.reach) || text.includes(RULE_PREFIX)) return "everything";
    const hasHandler = mayDeclareHandler(path, text, signs);
    const hasContext = hasHandler || mayGiveContext(text, signs);
    // With no context, what is left is a decision, which waits.
    const links = hasContext || text.includes("await") ? signs.links : [];
    const importer = links.length > 0 ? this.realPathOf(path) : path;
    const demandWith = (imports: readonly Link[]): Demand => {
      const reach = imports.length > 0 ? this.#imports.of(signs.reach, importer, imports) : signs.reach;
      if (mayAct(reach) || mayMisuseFiles(text, signs, reach)) return "everything";
      return !hasHandler ? "nothing" : mayWriteFiles(reach) ? "everything" : "handlers";
    };
    const atMost = demandWith(links);
    const refined = (statements: Iterable<Node>): Demand =>
      atMost === "everything" ? demandWith(importsInUse(text, links, hasContext, statements)) : atMost;
    return glance(refined) ?? "everything";
  }
}
