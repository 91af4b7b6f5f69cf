import path from "node:path";
import { pathToFileURL } from "node:url";
import { configure } from "surefoot-runtime";
import { measureIntegrity, type IntegrityReport } from "surefoot-runtime/testing";
import type { Sample } from "../../samples/test/sample.ts";

export interface Choice {
  seed?: number | undefined;
  replay?: string | undefined;
}

export interface Measurement extends IntegrityReport {
  /** What the runtime warned of. */
  warnings: string[];
}

/** A fixed number of runs makes before and after comparable. The times leave room for a busy machine. */
const SETTINGS = { runs: 3, slowMs: 150, hangMs: 30_000 };

/** Runs the harness on the copy of a sample in `folder`. */
export async function measure(sample: Sample, folder: string, choice: Choice = {}): Promise<Measurement> {
  const stops: (() => unknown)[] = [];
  const warnings: string[] = [];
  configure({ warn: (message) => warnings.push(message) });
  try {
    const test = await sample.start(pathToFileURL(folder + path.sep), (stop) => stops.push(stop));
    return { ...(await measureIntegrity({ ...SETTINGS, ...test, ...choice })), warnings };
  } finally {
    for (const stop of stops.reverse()) await stop();
    configure({ warn: undefined });
  }
}
