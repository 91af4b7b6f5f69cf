import { oneLine } from "../../eslint-plugin/src/server/markdown.ts";

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

/** The user's text for a label, in which VS Code would draw `$(name)` as an icon. */
export const plain = (text: string): string => oneLine(text).replaceAll("$(", "$ (");
