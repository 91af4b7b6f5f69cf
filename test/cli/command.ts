import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { folderWith } from "../project/folder.ts";

export const checkout = fileURLToPath(new URL("../..", import.meta.url));

/** The tests' many projects would push the developer's own out of the cache. */
const cacheHome = folderWith();

/** Runs the built command. `npm test` builds it first. */
export function surefoot(cwd: string, ...args: string[]) {
  return spawnSync(process.execPath, [join(checkout, "dist/cli.js"), ...args], {
    cwd,
    env: { XDG_CACHE_HOME: cacheHome, ...process.env },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: 150_000,
  });
}

export function checkJson(cwd: string, ...args: string[]) {
  const { stdout, stderr, status } = surefoot(cwd, "check", "--format", "json", ...args);
  assert.ok(status === 0 || status === 1, stderr);
  return JSON.parse(stdout);
}

export const read = (folder: string, name: string) => readFileSync(join(folder, name), "utf8");

/** What `surefoot init` leaves, as far as a fix's grade cares. */
export const WITH_RUNTIME = {
  "package.json": '{ "private": true, "type": "module", "dependencies": { "surefoot-runtime": "file:runtime.tgz" } }',
};

/** The module in which `surefoot init` chooses a store. */
export const STORE = `import { configure } from "surefoot-runtime";
import { fileStore } from "surefoot-runtime/file";
configure({ store: fileStore("records") });
`;

// Plain JavaScript, so that each serves as a .js and as a .ts file.

/** One error, at 11:67, whose fix is unsafe. */
export const RANDOM_KEY = `import { tool } from "ai";
import Stripe from "stripe";
import { z } from "zod";

const stripe = new Stripe("sk_test");

export const refund = tool({
  inputSchema: z.object({ charge: z.string(), amount: z.number() }),
  execute: async ({ charge, amount }) => {
    // The customer's money.
    const made = await stripe.refunds.create({ charge, amount }, { idempotencyKey: crypto.randomUUID() });
    return { ok: true, refundId: made.id, amount };
  },
});
`;

/** One error, at 8:27, whose fix is safe in a package that has the runtime. */
export const SAFE_KEY = `import { Worker } from "bullmq";
import { Resend } from "resend";

const resend = new Resend();

export const worker = new Worker("welcome", async (job) => {
  const { to, text } = job.data;
  const { error } = await resend.emails.send({ from: "shop@example.test", to, subject: "Welcome", text });
  if (error) throw new Error(error.message);
});
`;

/** One warning, whose fix is safe and needs no runtime. */
export const SPLIT_TEXT = `import { spawn } from "node:child_process";
import { Steps } from "./steps.js";

export function plan(done: (steps: unknown) => void) {
  const child = spawn("planner");
  let text = "";
  child.stdout.on("data", (chunk) => {
    text += chunk;
  });
  child.on("close", () => done(Steps.parse(JSON.parse(text))));
}
`;

/** One warning, at 8:5, whose fix is unsafe. */
export const PROSE_RESULT = `import { tool } from "ai";
import { z } from "zod";

export const rename = tool({
  inputSchema: z.object({ id: z.string(), name: z.string() }),
  execute: async ({ id, name }) => {
    await prisma.user.update({ where: { id }, data: { name } });
    return "Done!";
  },
});

import { PrismaClient } from "@prisma/client";
const prisma = new PrismaClient();
`;

/** The random key of RANDOM_KEY, made in another file. */
export const KEY_FROM_HELPER = {
  "tool.js": `import { newKey } from "./keys.js";\n${RANDOM_KEY.replace("crypto.randomUUID()", "newKey()")}`,
  "keys.js": "export const newKey = () => crypto.randomUUID();\n",
};

/** Two tools, each in its file, whose key belongs in the helper that they share. */
export const SHARED_HELPER = {
  ...Object.fromEntries(
    ["a.ts", "b.ts"].map((name) => [
      name,
      `import { tool } from "ai";\nimport { refund } from "./pay.ts";\nexport const undo = tool({ execute: ({ id }) => refund(id) });\n`,
    ]),
  ),
  "pay.ts": `import Stripe from "stripe";
const stripe = new Stripe("k");
export const refund = (charge: string) => stripe.refunds.create({ charge });
`,
};

/** A finding that has no fix. */
export const NO_STORE = `import { guardEffect } from "surefoot-runtime";
await guardEffect({ action: "a", params: {}, scope: null }, run);
`;
