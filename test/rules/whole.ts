import assert from "node:assert/strict";
import { relative } from "node:path";
import { planFixes } from "../../eslint-plugin/src/cli/fix-plan.ts";
import { findTargets } from "../../eslint-plugin/src/cli/targets.ts";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { STORE, WITH_RUNTIME } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";

/** What `surefoot fix` makes of a package after `surefoot init`. A second run must change nothing. */
export function repairedWhole(files, unsafe = true) {
  const run = (texts) => {
    const folder = folderWith({ ...WITH_RUNTIME, "store.ts": STORE, ...texts });
    const plans = planFixes(findTargets([folder], { baseline: false }), { rules, preset: "recommended", unsafe });
    assert.deepEqual(
      plans.flatMap(({ failure }) => failure ?? []),
      [],
    );
    const changed = plans.flatMap(({ realPath, change }) =>
      change ? [[relative(folder, realPath), change.after]] : [],
    );
    return {
      changed: Object.fromEntries(changed),
      risks: plans.flatMap(({ applied }) => applied.flatMap((fix) => fix.unsafe ?? [])).join(" "),
      left: plans.flatMap(({ remaining }) => remaining.messages),
    };
  };
  const first = run(files);
  assert.deepEqual(run({ ...files, ...first.changed }).changed, {});
  return { ...first, text: Object.values(first.changed).join("\n") };
}

const CLIENTS = `import { WebClient } from "@slack/web-api";
import pg from "pg";
import { Resend } from "resend";
import Stripe from "stripe";
export const [stripe, slack] = [new Stripe("k"), new WebClient("t")];
export const resend = new Resend("k");
export const pool = new pg.Pool();
`;
const IMPORTS = `import { pool, resend, slack, stripe } from "./clients.ts";\n`;

export const withClients = (files) => ({
  "clients.ts": CLIENTS,
  ...Object.fromEntries(Object.entries(files).map(([name, text]) => [name, IMPORTS + text])),
});

/** A BullMQ worker whose job has this body. */
export const worker = (body, more = "") => `import { Worker } from "bullmq";
${more}
new Worker("work", async (job) => {
  ${body}
});
`;

/** An agent whose one tool has this body. */
export const agent = (body, more = "", name = "act") => `import { generateText, tool } from "ai";
import { z } from "zod";
${more}
const ${name} = tool({
  inputSchema: z.object({ orderId: z.string(), cents: z.number(), reason: z.string() }),
  execute: async ({ orderId, cents, reason }) => {
    ${body}
  },
});
export async function POST(request: Request) {
  const { userId, messageId, prompt } = await request.json();
  return generateText({ model: "m", prompt, tools: { ${name} } });
}
`;
