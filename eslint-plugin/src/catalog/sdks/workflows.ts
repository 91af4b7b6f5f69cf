import type { Sdk } from "../types.ts";

const wait = { does: "wait", durable: true } as const;
const person = { does: "person", durable: true } as const;
const awsStep = { kind: "step", call: /(^|\.)(context|ctx|DurableContext)\.step$/, distinctive: true } as const;

export const WORKFLOWS: readonly Sdk[] = [
  { name: "Temporal workflows", isQueue: true, packages: ["@temporalio/workflow"], replaysRandomness: true },
  {
    name: "Upstash Workflow",
    packages: ["@upstash/workflow"],
    handlers: [
      {
        kind: "job",
        call: /^(serve|createWorkflow)$/,
        at: "0",
        input: ["0.requestPayload"],
        scope: ["0.workflowRunId"],
        contextType: /^WorkflowContext$/,
        reusesScope: true,
        definition: ["1"],
        runsOnceWith: ["retries", 0],
        replaysAround: "0.run",
      },
      { kind: "step", call: /(^|\.)(context|WorkflowContext)\.run$/, distinctive: true, at: "1", name: ["0"] },
    ],
  },
  {
    name: "Vercel Workflow",
    packages: ["workflow"],
    unstable: [{ match: /^getStepMetadata\.attempt$/, is: "attempt" }],
    handlers: [
      {
        kind: "job",
        directive: "use step",
        scopeImport: { from: "workflow", name: "getStepMetadata", scope: ".stepId" },
      },
    ],
  },
  {
    name: "AWS durable execution",
    packages: ["@aws/durable-execution-sdk-js"],
    calls: [
      { ...wait, match: /(^|\.)(context|DurableContext)\.wait$/, distinctive: true },
      { ...person, match: /(^|\.)(context|DurableContext)\.waitForCallback$/, distinctive: true },
    ],
    handlers: [
      {
        kind: "job",
        call: /^withDurableExecution$/,
        at: "0",
        scope: ["1.executionContext.durableExecutionArn"],
        contextType: /^DurableContext$/,
        replaysAround: "1.step",
      },
      { ...awsStep, at: "1", name: ["0"] },
      { ...awsStep, at: "0" },
    ],
  },
  {
    name: "Restate",
    packages: ["@restatedev/restate-sdk*"],
    calls: [{ ...wait, match: /Context\.sleep$/ }],
    handlers: [
      {
        kind: "job",
        call: /(^|\.)(service|object|workflow)$/,
        at: "0.handlers.[]",
        input: ["1"],
        scope: ["0.request().id"],
        contextType: /^((Object|Workflow)(Shared)?)?Context$/,
        replaysAround: "0.run",
      },
      { kind: "step", call: /Context\.run$/, at: "1", name: ["0"], definition: ["2"] },
      { kind: "step", call: /Context\.run$/, at: "0" },
    ],
  },
  {
    name: "DBOS",
    packages: ["@dbos-inc/dbos-sdk"],
    calls: [
      { ...wait, match: /^DBOS\.sleep(ms|Seconds)?$/ },
      { ...person, match: /^DBOS\.recv$/ },
    ],
    unstable: [{ match: /^DBOS\.stepStatus\.currentAttempt$/, is: "attempt" }],
    // A step that a crash cuts short runs again, even with no retries.
    handlers: [
      { kind: "job", call: /^DBOS\.(registerWorkflow|registerStep)$/, at: "0", decorator: /^DBOS\.(workflow|step)$/ },
      { kind: "step", call: /^DBOS\.runStep$/, at: "0", name: ["1.name"] },
    ],
  },
];
