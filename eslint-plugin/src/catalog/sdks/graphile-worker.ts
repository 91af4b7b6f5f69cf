import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

// By default a second job with one key replaces the first, and a job that has started runs again. So no fix adds a key.
const keyIn = (spec: number): KeySlot => ({ at: [`${spec}.jobKey`], put: null, namesWork: true, wanted: "strict" });

// A job that replaces another by its key takes over that one's row, and so its id.
const task = {
  kind: "job",
  scope: ["1.job.id"],
  reusesScope: true,
  changing: { "1.job.attempts": "attempt" },
} as const;

export const graphileWorker: Sdk = {
  name: "Graphile Worker",
  packages: ["graphile-worker"],
  calls: [
    { match: /\.addJob$/, does: "send", payload: ["0", "1"], key: keyIn(2) },
    { match: /^(addJobAdhoc|quickAddJob)$/, does: "send", payload: ["1", "2"], key: keyIn(3) },
  ],
  handlers: [
    { ...task, parameterType: /^JobHelpers$/, typedParameter: 1, functionType: /^Task$/ },
    { ...task, call: /^(run|runOnce)$/, at: "0.taskList.[]" },
    { ...task, defaultExportOf: /[\\/]tasks[\\/](\w[\w-]*[\\/])*[\w-]+\.[cm]?[jt]s$/ },
  ],
};
