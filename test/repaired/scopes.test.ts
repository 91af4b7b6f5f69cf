import assert from "node:assert/strict";
import { stages } from "./stages.ts";

const HEAD = `import { configure, guardEffect, memoryStore, withIntentScope } from "surefoot-runtime";
configure({ store: memoryStore() });
const makeKey = (user: string) => guardEffect({ action: "create key", params: { name: "ci" } }, async () => \`key of \${user}\`);
`;

describe("a scope, before and after the fix", () => {
  it("keeps one user's result from the next in a shared queue", async () => {
    const { written, unsafe } = await stages(
      {
        "turn.ts": `import PQueue from "p-queue";\n${HEAD}const queue = new PQueue({ concurrency: 1 });
export const turn = (user: string) => withIntentScope(user, () => queue.add(() => makeKey(user)));\n`,
      },
      `import { turn } from "../turn.ts";
      report(await Promise.all(["ann", "bob"].map(turn)));`,
    );
    assert.deepEqual([written.result, written.setUp], [["key of ann", "key of ann"], ["require-intent-scope"]]);
    assert.deepEqual([unsafe.result, unsafe.setUp], [["key of ann", "key of bob"], []]);
  });

  it("lets a job run that threw, once for each job", async () => {
    const { written, unsafe } = await stages(
      {
        "job.ts": `import type { Job } from "bullmq";\n${HEAD}export async function work(job: Job) {\n  return makeKey(job.data);\n}\n`,
      },
      `import { work } from "../job.ts";
      const results = [];
      for (const [id, data] of [["1", "ann"], ["1", "ann again"], ["2", "bob"]])
        results.push(await work({ queueQualifiedName: "keys", id, timestamp: 1, data }).catch((error) => error.name));
      report(results);`,
    );
    assert.deepEqual(written.result, Array(3).fill("MissingScopeError"));
    assert.deepEqual([unsafe.result, unsafe.setUp], [["key of ann", "key of ann", "key of bob"], []]);
  });
});
