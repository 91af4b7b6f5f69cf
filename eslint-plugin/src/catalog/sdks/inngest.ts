import type { Sdk } from "../types.ts";

export const inngest: Sdk = {
  name: "Inngest",
  isQueue: true,
  packages: ["inngest"],
  clientNames: /^inngest$/i,
  calls: [
    {
      match: /(Inngest|inngest\w*)\.send$/,
      does: "send",
      key: { at: ["0.id", "0.0.id"], ignoredAt: ["0.idempotencyKey"], namesWork: true, wanted: "strict" },
    },
    {
      match: /(^|\.)step\.sendEvent$/,
      does: "send",
      distinctive: true,
      payload: ["1"],
      isStep: true,
      key: { at: ["1.id", "1.0.id"], namesWork: true },
    },
    { match: /(^|\.)step\.waitFor(Event|Signal)$/, does: "person", distinctive: true, durable: true },
    { match: /(^|\.)step\.(sleep|sleepUntil|invoke)$/, does: "wait", distinctive: true, durable: true },
    { match: /(^|\.)step\.ai\.(infer|wrap)$/, does: "model", distinctive: true, durable: true },
  ],
  handlers: [
    {
      kind: "job",
      call: /(^|\.)createFunction$/,
      at: "-1",
      name: ["0.id"],
      input: ["0.event.data"],
      scope: ["0.runId"],
      definition: ["0"],
      runsOnceWith: ["retries", 0],
      trigger: "event",
      inputInPayload: ["data"],
      replaysAround: "0.step.run",
      changing: { "0.attempt": "attempt", "0.requestId": "callId" },
    },
    { kind: "step", call: /(^|\.)step\.run$/, distinctive: true, at: "1", name: ["0"] },
  ],
};
