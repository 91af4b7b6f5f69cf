import { staleDecisionsIn, type StaleDecision } from "./decisions/stale-decisions.ts";
import { randomKeysIn, type RandomKey } from "./keys/random-keys.ts";
import { vagueResultsIn, type VagueResult } from "./results/vague-results.ts";
import type { Project, SourceFile } from "./source.ts";
import { fileFrame, type Frame } from "./values/frame.ts";

/** What is known about one file. Each answer is worked out when first asked for, and all share one analysis. */
export interface Facts {
  readonly file: SourceFile;
  /** The starting point for questions of one's own. */
  readonly frame: () => Frame;
  readonly randomKeys: () => readonly RandomKey[];
  readonly staleDecisions: () => readonly StaleDecision[];
  readonly vagueResults: () => readonly VagueResult[];
}

export function analyse(file: SourceFile, project: Project): Facts {
  const frame = once(() => fileFrame({ project, fileFrames: new Map() }, file));
  return {
    file,
    frame,
    randomKeys: once(() => randomKeysIn(frame())),
    staleDecisions: once(() => staleDecisionsIn(frame())),
    vagueResults: once(() => vagueResultsIn(frame())),
  };
}

function once<T extends object>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}
