import type { Sdk } from "../types.ts";

export const telegram: Sdk = {
  name: "Telegram",
  packages: ["grammy", "telegraf", "node-telegram-bot-api"],
  takesNoKey: true,
  calls: [
    {
      match:
        /\.(send(Message|Photo|Document|Video|Audio|Voice|MediaGroup|Poll|Invoice)|(forward|copy)Message)$|Context\.reply(With(?!ChatAction)\w+)?$/,
      does: "send",
      consequence: "message",
    },
  ],
};
