import { namesIn, type Link } from "../analysis/signs/links.ts";
import { ANYTHING, mayAct, type Reach } from "../analysis/signs/reach.ts";
import { signsIn } from "../analysis/signs/signs.ts";
import { readSource } from "../project/read.ts";
import type { Resolver } from "../project/resolve.ts";

interface Module {
  /** Its own at first. It grows by that of its imports. */
  reach: Reach;
  /** Nothing that it imports could add to it, or it is known to act. */
  isSettled: boolean;
  readonly path: string;
  readonly links: readonly Link[];
  /** By exported name, where it is taken from. Filled in when first needed. */
  reExports?: Map<string, Link>;
}

/** A name that is passed on more often than this counts as all of the last module. */
const MAX_RE_EXPORTS = 8;

/** What a file could do with all that it imports, however far. Each is read once, from disk, and gets no tree. */
export class ImportReach {
  /** By real path. */
  readonly #modules = new Map<string, Module>();

  constructor(private readonly resolver: Resolver) {}

  /** Adds that of a file's imports to its own. */
  of(own: Reach, realPath: string, links: readonly Link[]): Reach {
    const start: Module = { reach: own, isSettled: false, path: realPath, links };
    this.#explore(start);
    return start.reach;
  }

  /** Breadth first, and only until an act is found: in most programs that is a step or two away. */
  #explore(start: Module): void {
    const importers = new Map<Module, Module[]>([[start, []]]);
    const queue = [start];
    const raise = (first: Module, reach: Reach): void => {
      for (const pending = [first]; pending.length > 0;) {
        const module = pending.pop() as Module;
        if ((module.reach | reach) === module.reach) continue;
        module.reach |= reach;
        module.isSettled ||= mayAct(module.reach);
        for (const importer of importers.get(module) ?? []) pending.push(importer);
      }
    };
    for (const module of queue) {
      for (const imported of module.links.flatMap((link) => this.#behind(module, link, MAX_RE_EXPORTS))) {
        if (!imported.isSettled && !importers.has(imported)) queue.push(imported);
        const others = importers.get(imported);
        if (others) others.push(module);
        else importers.set(imported, [module]);
        raise(module, imported.reach);
        if (start.isSettled) return;
      }
    }
    for (const module of queue) module.isSettled = true;
  }

  /** The modules that a link takes something from. An index file that only passes a name on is not among them. */
  #behind(importer: Module, { specifier, list }: Link, stepsLeft: number): Module[] {
    const path = this.resolver.resolve(importer.path, specifier);
    if (path === undefined) return [];
    const module = this.#moduleAt(path);
    const reExports = (module.reExports ??= reExportsOf(module));
    if (list === undefined || reExports.size === 0 || stepsLeft === 0) return [module];
    return namesIn(list).flatMap(([name]) => {
      const onward = reExports.get(name);
      return onward ? this.#behind(module, onward, stepsLeft - 1) : module;
    });
  }

  #moduleAt(path: string): Module {
    let module = this.#modules.get(path);
    if (!module) {
      const { text } = readSource(path);
      // A file that cannot be read is worth a warning, which only a full check gives.
      const { reach, links } = text === undefined ? { reach: ANYTHING, links: [] } : signsIn(text);
      this.#modules.set(path, (module = { reach, isSettled: mayAct(reach), path, links }));
    }
    return module;
  }
}

function reExportsOf({ links }: Module): Map<string, Link> {
  const found = new Map<string, Link>();
  for (const link of links)
    for (const [taken, given] of link.isReExport ? namesIn(link.list ?? "") : [])
      found.set(given, { ...link, list: taken });
  return found;
}
