import { languages, type TextDocument } from "vscode";

const SOURCES = [
  ...["javascript", "javascriptreact", "typescript", "typescriptreact"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  ),
  // By name, since VS Code knows these languages only with other extensions.
  { scheme: "file", pattern: "**/*.{vue,svelte,astro}" },
];

/** The documents that the server hears of. */
export const SYNCED = [...SOURCES, { scheme: "file", pattern: "**/surefoot.{config.json,baseline.jsonl}" }];

export const isChecked = (document: TextDocument): boolean => languages.match(SOURCES, document) > 0;
export const isSynced = (document: TextDocument): boolean => languages.match(SYNCED, document) > 0;
