import type { Sdk } from "../types.ts";

export const telegram: Sdk = {
  name: "Telegram",
  packages: ["grammy", "telegraf", "node-telegram-bot-api"],
  takesNoKey: true,
  calls: [{ match: /\.send(Message|Photo|Document|Video|Audio|Voice)$/, does: "send", consequence: "message" }],
};
