import { count } from "./count.ts";
import type { Coverage } from "./coverage.ts";

const MAX_SDKS_NAMED = 3;

/** "Covered 3 tools and 1 job. Not covered: 2 calls not traced." */
export function describeCoverage(coverage: Coverage): string {
  const { tools, jobs, routes, toolSets, untracedCalls, unreadFiles, ignoredPaths } = coverage;
  const found = [count(tools, "tool"), count(jobs, "job"), ...(routes > 0 ? [count(routes, "route")] : [])];
  const gaps = [
    untracedCalls > 0 && `${count(untracedCalls, "call")} not traced`,
    toolSets > 0 && `${count(toolSets, "tool set")} not looked into`,
    unreadFiles > 0 && `${count(unreadFiles, "file")} not read`,
    ignoredPaths > 0 && `${count(ignoredPaths, "path")} in \`ignores\``,
  ].filter(Boolean);
  const rest = gaps.length > 0 ? `Not covered: ${gaps.join(", ")}.` : "No untraced calls, no unread files.";
  return `Covered ${found.slice(0, -1).join(", ")} and ${found.at(-1)}. ${rest}`;
}

/** Nothing, unless an agent SDK is in use and no tool was found. */
export function describeMissingTools(sdks: readonly string[]): string[] {
  if (sdks.length === 0) return [];
  const more = sdks.length > MAX_SDKS_NAMED ? ` and ${sdks.length - MAX_SDKS_NAMED} more` : "";
  const named = sdks.slice(0, MAX_SDKS_NAMED).map((name) => `\`${name}\``);
  return [
    `The project uses ${named.join(", ")}${more}, but no tool handler was found in these files. ` +
      "If they hold tools, those were not checked as tools: name what declares them under `tools` in surefoot.config.json.",
  ];
}
