import type { Sdk } from "../types.ts";

const job = {
  kind: "job",
  input: ["0.data"],
  scope: "0.id",
  changing: {
    "0.attemptsMade": "attempt",
    "0.attemptsStarted": "attempt",
    "0.processedOn": "clock",
    "0.token": "attempt",
  },
} as const;

const key = {
  at: ["2.jobId", "2.deduplication.id"],
  ignoredAt: ["2.idempotencyKey"],
  namesWork: true,
  wanted: "strict",
} as const;

export const bullmq: Sdk = {
  name: "BullMQ",
  packages: ["bullmq", "bull", "@nestjs/bullmq"],
  calls: [
    {
      match: /Queue\.add$/,
      does: "send",
      payload: ["0", "1"],
      key: {
        ...key,
        // Exactly two colons are let through, for the ids of older versions.
        refuses: { match: /^(?!([^:]*:){2}[^:]*$).*:|^0:|^[1-9]\d*$/, what: "a colon, or digits alone" },
      },
    },
    // Bull, where the job's name may be left out.
    {
      match: /^default\.add$/,
      does: "send",
      payload: ["0", "1"],
      key: { at: ["2.jobId", "1.jobId"], put: null, namesWork: true, wanted: "strict" },
    },
  ],
  handlers: [
    { ...job, call: /(^|\.)Worker$/, at: "1", name: ["0"] },
    { ...job, call: /(Queue|^default)\.process$/, at: "-1" },
    { ...job, subclass: { of: /^WorkerHost$/, method: "process" } },
    { ...job, parameterType: /^(Sandboxed)?Job$/ },
  ],
};
