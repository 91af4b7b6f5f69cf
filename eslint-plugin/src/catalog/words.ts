import { byName } from "./by-name.ts";

/** `send_money`, `sendMoney` and `Send money` all give `["send", "money"]`. */
export const wordsIn = byName((name): readonly string[] =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean),
);

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
