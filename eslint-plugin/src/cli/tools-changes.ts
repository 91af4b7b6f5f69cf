import { QUALITIES, shortened, UNNAMED_TOOL } from "../check/tool-words.ts";
import { quote } from "../rules/chain.ts";
import { describeRef } from "./formats/totals.ts";
import type { ToolChange, ToolReview } from "./since/tools.ts";
import { colors, printable, shownPath } from "./terminal.ts";
import { toolAsJson } from "./tools-json.ts";
import { formatTotals, type FilePosition, type Row } from "./tools-table.ts";

export const CHANGES = ["added", "changed", "removed"] as const;

const MAX_UNTRACED_SHOWN = 3;

/** A sentence, with the user's text between backticks, and the place that it is about. */
export interface Detail {
  readonly text: string;
  readonly at?: FilePosition;
}

/** What a tool does, or what it does differently. */
export function detailsOf({ is, tool, before, gained, lost }: ToolChange): Detail[] {
  const ofCalls = ({ effects, untraced }: ToolChange["gained"], does: string, hides: string): Detail[] => {
    const labels = [...new Set(untraced.map(({ label }) => quote(label)))];
    const more = labels.length > MAX_UNTRACED_SHOWN ? ` and ${labels.length - MAX_UNTRACED_SHOWN} more` : "";
    return [
      ...effects.map(({ label, consequence, isInferred, at }) => ({
        text: `${does} ${quote(label)} (${consequence}${isInferred ? ", inferred" : ""})`,
        at,
      })),
      ...(labels.length > 0 ? [{ text: `${hides} ${labels.slice(0, MAX_UNTRACED_SHOWN).join(", ")}${more}` }] : []),
    ];
  };
  const verdicts = QUALITIES.flatMap((quality) => {
    if (before) return before[quality] === tool[quality] ? [] : `${quality}: ${tool[quality]}, was ${before[quality]}`;
    return is === "removed" || tool.isToolSet || tool[quality] === "n/a" ? [] : `${quality}: ${tool[quality]}`;
  });
  const details = [
    ...ofCalls(gained, before ? "Gains" : "Does", before ? "Newly not traced:" : "Not traced:"),
    ...ofCalls(lost, before ? "Loses" : "Did", before ? "Loses the untraced" : "Not traced:"),
    ...(verdicts.length > 0 ? [{ text: verdicts.join("; ") }] : []),
  ];
  return details.length > 0 ? details : [{ text: "Read-only" }];
}

export function describeReview({ ref, changes }: ToolReview): string {
  const counts = CHANGES.map((kind) => `${changes.filter(({ is }) => is === kind).length} ${kind}`);
  return `Tools since ${describeRef(ref)}: ${counts.join(", ")}.`;
}

const MARKS = { added: colors.green("added"), changed: colors.yellow("changed"), removed: colors.red("removed") };

export function formatChanges(review: ToolReview, tools: readonly Row[]): string {
  const place = (at?: FilePosition): string => (at ? `  ${colors.dim(`${shownPath(at.filePath)}:${at.line}`)}` : "");
  const blocks = review.changes.map((change) => {
    const { name = UNNAMED_TOOL, at } = change.tool;
    const head = `${MARKS[change.is]}  ${colors.bold(printable(shortened(name)))}${place(at)}`;
    return [head, ...detailsOf(change).map(({ text, at }) => `  ${printable(text)}${place(at)}`)].join("\n");
  });
  return [...blocks, `${describeReview(review)}\n${formatTotals(tools)}`].join("\n\n");
}

export function changeAsJson({ is, tool, before, gained, lost }: ToolChange): object {
  const [gainedEffects, lostEffects] = [gained, lost].map(({ effects }) => toolAsJson({ ...tool, effects }).effects);
  return { change: is, ...toolAsJson(tool), gainedEffects, lostEffects, before: before && toolAsJson(before) };
}
