import { ANYTHING, mayAct, type Reach } from "../analysis/signs/reach.ts";
import { signsIn } from "../analysis/signs/signs.ts";
import { readSource } from "../project/read.ts";
import type { Resolver } from "../project/resolve.ts";

interface Module {
  /** Its own at first. It grows by that of its imports. */
  reach: Reach;
  /** Nothing that it imports could add to it, or it is known to act. */
  isSettled: boolean;
  readonly specifiers: readonly string[];
}

/** What a file could do with all that it imports, however far. Each is read once, from disk, and gets no tree. */
export class ImportReach {
  /** By real path. */
  readonly #modules = new Map<string, Module>();

  constructor(private readonly resolver: Resolver) {}

  of(path: string): Reach {
    const start = this.#moduleAt(path);
    if (!start.isSettled) this.#explore(path, start);
    return start.reach;
  }

  /** Breadth first, and only until an act is found: in most programs that is a step or two away. */
  #explore(startPath: string, start: Module): void {
    const importers = new Map<Module, Module[]>([[start, []]]);
    const queue: [string, Module][] = [[startPath, start]];
    const raise = (first: Module, reach: Reach): void => {
      for (const pending = [first]; pending.length > 0;) {
        const module = pending.pop() as Module;
        if ((module.reach | reach) === module.reach) continue;
        module.reach |= reach;
        module.isSettled ||= mayAct(module.reach);
        for (const importer of importers.get(module) ?? []) pending.push(importer);
      }
    };
    for (const [path, module] of queue) {
      for (const specifier of module.specifiers) {
        const next = this.resolver.resolve(path, specifier);
        if (next === undefined) continue;
        const imported = this.#moduleAt(next);
        if (!imported.isSettled && !importers.has(imported)) queue.push([next, imported]);
        const others = importers.get(imported);
        if (others) others.push(module);
        else importers.set(imported, [module]);
        raise(module, imported.reach);
        if (start.isSettled) return;
      }
    }
    for (const [, module] of queue) module.isSettled = true;
  }

  #moduleAt(path: string): Module {
    let module = this.#modules.get(path);
    if (!module) {
      const { text } = readSource(path);
      // A file that cannot be read is worth a warning, which only a full check gives.
      const { reach, specifiers } = text === undefined ? { reach: ANYTHING, specifiers: [] } : signsIn(text);
      this.#modules.set(path, (module = { reach, specifiers, isSettled: mayAct(reach) }));
    }
    return module;
  }
}
