import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { rulePageUrl } from "../package-info.ts";

/** A rule's page as Markdown that can stand alone: links to the other pages are reduced to their text. */
export function rulePage(ruleName: string): string {
  return readFileSync(fileURLToPath(rulePageUrl(ruleName)), "utf8").replace(
    /\[([^\]]+)\]\((?!https:)[\w./#-]+\)/g,
    "$1",
  );
}
