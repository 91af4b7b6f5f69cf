import type { Sdk } from "../types.ts";

export const routes: Sdk = {
  name: "web routes",
  packages: ["express", "hono", "fastify"],
  handlers: [
    { kind: "route", call: /(^|\.)(post|all)$/, at: "-1", name: ["0"], onlyNamed: /webhook|cron/i },
    { kind: "route", exportsOf: /[\\/](webhooks?|cron)[\\/](.*[\\/])?(route|\+server)\.\w+$/ },
  ],
};
