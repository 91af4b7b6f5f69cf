import type { ListedTool } from "./list-tools.ts";

export const UNNAMED_TOOL = "(unnamed)";

/** What a tool changes, in a few words. Only a tool whose every call was traced is called read-only. */
export function describeEffects({ effects, untraced, isToolSet }: ListedTool<unknown>, limit: number): string {
  const some = (calls: readonly { label: string; isInferred?: boolean }[]): string => {
    const labels = [
      ...new Set(calls.map(({ label, isInferred }) => shortened(label) + (isInferred ? " (inferred)" : ""))),
    ];
    return labels.slice(0, limit).join(", ") + (labels.length > limit ? ` and ${labels.length - limit} more` : "");
  };
  if (isToolSet) return `a tool set, not looked into: ${some(untraced)}`;
  const parts = [some(effects), untraced.length > 0 && `not traced: ${some(untraced)}`];
  return parts.filter(Boolean).join("; ") || "read-only";
}

const MAX_LABEL = 48;

export function shortened(text: string): string {
  const characters = [...text.slice(0, 4 * MAX_LABEL).replace(/\s+/g, " ")];
  return characters.length > MAX_LABEL ? `${characters.slice(0, MAX_LABEL - 1).join("")}…` : characters.join("");
}

export const QUALITIES = ["keyed", "versioned", "structured"] as const;

/** "keyed · not versioned". What does not apply is left out. */
function describeVerdicts(tool: ListedTool<unknown>): string {
  const unknown = QUALITIES.filter((quality) => tool[quality] === "unknown");
  return [
    ...QUALITIES.flatMap(
      (quality) => ({ yes: [quality], no: [`not ${quality}`], unknown: [], "n/a": [] })[tool[quality]],
    ),
    ...(unknown.length > 0 ? [`unknown if ${unknown.join(", ").replace(/, (?=\w+$)/, " or ")}`] : []),
  ].join(" · ");
}

export function describeTool(tool: ListedTool<unknown>, withName: boolean): string {
  const name = withName && shortened(tool.name ?? UNNAMED_TOOL);
  return [name, describeEffects(tool, 2), !tool.isToolSet && describeVerdicts(tool)].filter(Boolean).join(" · ");
}
