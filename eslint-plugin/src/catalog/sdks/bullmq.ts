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

export const bullmq: Sdk = {
  name: "BullMQ",
  packages: ["bullmq", "bull"],
  calls: [
    {
      match: /(Queue|^default)\.add$/,
      does: "send",
      payload: ["0", "1"],
      key: { at: ["2.jobId", "2.deduplication.id"], namesWork: true },
    },
  ],
  handlers: [
    { ...job, call: /(^|\.)Worker$/, at: "1", name: ["0"] },
    { ...job, call: /(Queue|^default)\.process$/, at: "-1" },
    { ...job, parameterType: /^(Sandboxed)?Job$/ },
  ],
};
