import { createConfigFinder, type ConfigFinder } from "../project/config.ts";
import { CACHE_SIZE_OF_RUN, createProject, type ProjectFiles } from "../project/project.ts";
import { rules } from "../rules/index.ts";

// ESLint may live for days in an editor, and never says when a run starts. A file that is linted again starts one, and
// so does a pause, also in pieces. Within a run, imports are resolved and summarised once.
export const PAUSE_MS = 1000;

interface Surroundings {
  readonly project: ProjectFiles;
  readonly configIn: ConfigFinder;
}

let lastAskedAt = 0;
let run: (Surroundings & { readonly idleAtStart: number; readonly linted: Set<string> }) | undefined;

/** The time that our own rules take is no pause. */
export const noteWork = (): void => void (lastAskedAt = performance.now());

/** The files and the configuration around the file that ESLint is about to lint. */
export function surroundingsOf(path: string): Surroundings {
  const [now, { idle }] = [performance.now(), performance.eventLoopUtilization()];
  // A host that blocks its thread while it waits never counts as idle.
  if (!run || run.linted.has(path) || idle - run.idleAtStart > PAUSE_MS || now - lastAskedAt > PAUSE_MS) {
    const project = run?.project ?? createProject({ sharesWork: true, cacheSize: CACHE_SIZE_OF_RUN });
    const configIn = createConfigFinder(rules.map(({ name }) => name));
    project.refresh();
    run = { project, configIn, idleAtStart: idle, linted: new Set() };
  }
  lastAskedAt = now;
  run.linted.add(path);
  run.project.readAgain();
  return run;
}
