import type { Sdk } from "../types.ts";

export const cron: Sdk = {
  name: "cron",
  packages: ["node-cron", "cron", "croner", "node-schedule"],
  handlers: [{ kind: "route", call: /(^|\.)(schedule|scheduleJob|CronJob|Cron)$/, at: "1", neverRepeats: true }],
};
