import type { Sdk } from "../types.ts";

/** A route that a provider or a scheduler calls. */
export const WEBHOOK_PATH = /webhook|cron/i;

export const routes: Sdk = {
  name: "web routes",
  packages: ["express", "hono", "fastify"],
  handlers: [
    { kind: "route", call: /(^|\.)(post|all)$/, at: "-1", name: ["0"], onlyNamed: WEBHOOK_PATH },
    { kind: "route", exportsOf: /[\\/](webhooks?|cron)[\\/](.*[\\/])?(route|\+server)\.\w+$/ },
  ],
};
