// The frames that the samples in this folder stand in.

/** A queue's job whose data is `id`. */
export const job = (head, body) => `import type { Job } from "bullmq"; ${head}
export async function work(job: Job<{ id: string }>) {
  const { id } = job.data;
  ${body}
}`;

/** Declares `client`. */
export const client = (type, from) =>
  `import type { ${/^\w+/.exec(type)[0]} } from "${from}"; declare const client: ${type};`;

export const command = (service, name, input) => [
  `import { ${service}Client, ${name}Command } from "@aws-sdk/client-${service.toLowerCase()}";`,
  `await new ${service}Client().send(new ${name}Command(${input}));`,
];

export const WORKERS = `/// <reference types="@cloudflare/workers-types" />
import { WorkflowEntrypoint, type WorkflowEvent, type WorkflowStep } from "cloudflare:workers";`;
