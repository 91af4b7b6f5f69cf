import { capitalised } from "../catalog/words.ts";
import { shortened, UNNAMED_TOOL } from "../check/tool-words.ts";
import { code, prose, section } from "./formats/markdown-text.ts";
import { placeInMarkdown } from "./formats/markdown.ts";
import type { ToolChange, ToolReview } from "./since/tools.ts";
import { CHANGES, describeReview, detailsOf } from "./tools-changes.ts";
import { formatTotals, type FilePosition, type Row } from "./tools-table.ts";

/** All the tools, or with a review those that have changed. */
export function toolsInMarkdown(
  tools: readonly Row[],
  review: ToolReview | undefined,
  notes: readonly string[],
): string {
  const whole = (tool: Row): string => itemOf({ is: "added", tool, gained: tool, lost: { effects: [], untraced: [] } });
  const lists = review
    ? [
        prose(describeReview(review)),
        ...CHANGES.flatMap((kind) =>
          section(capitalised(kind), review.changes.filter(({ is }) => is === kind).map(itemOf)),
        ),
      ]
    : section("Found", tools.map(whole));
  return ["### Surefoot: tools", ...lists, ...[formatTotals(tools), ...notes].map(prose)].join("\n\n");
}

function itemOf(change: ToolChange): string {
  const place = (at?: FilePosition): string => (at ? ` · ${placeInMarkdown(at.filePath, at.line)}` : "");
  const { name = UNNAMED_TOOL, at } = change.tool;
  const details = detailsOf(change).map(({ text, at }) => `- ${prose(text)}${place(at)}`);
  return [`**${code(shortened(name))}**${place(at)}`, ...details].join("\n");
}
