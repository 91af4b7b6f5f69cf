import { describeMissingTools } from "../check/coverage-words.ts";
import { agentSdksOf } from "../check/coverage.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND } from "./exit.ts";
import { findFork } from "./since/earlier.ts";
import { toolsSince } from "./since/tools.ts";
import { findTargets } from "./targets.ts";
import { count, printable, printableJson, shownPath } from "./terminal.ts";
import { changeAsJson, formatChanges } from "./tools-changes.ts";
import { toolAsJson } from "./tools-json.ts";
import { takeInventory } from "./tools-list.ts";
import { toolsInMarkdown } from "./tools-markdown.ts";
import { formatTools } from "./tools-table.ts";

interface ToolsFlags {
  readonly format: "pretty" | "json" | "markdown";
  readonly since?: string;
}

export async function tools(paths: readonly string[], { format, since }: ToolsFlags): Promise<number> {
  const targets = findTargets(paths, { baseline: false });
  const fork = since === undefined ? undefined : findFork(since, paths);
  const inventory = takeInventory(targets);
  const { tools, unread, agentSdks } = inventory;
  for (const { path, line, column, message } of unread)
    console.error(`${shownPath(path)}:${line}:${column}: Its tools are not listed. ${printable(message)}`);

  const review = fork && (await toolsSince(fork, inventory));
  const notes = [
    ...(unread.length > 0 ? [`${count(unread.length, "file")} not read.`] : []),
    ...describeMissingTools(tools.some(({ isToolSet }) => !isToolSet) ? [] : agentSdksOf(targets, agentSdks)),
  ].map(printable);
  if (format === "markdown") console.log(toolsInMarkdown(tools, review, notes));
  else if (format === "pretty")
    console.log([review ? formatChanges(review, tools) : formatTools(tools, targets.length), ...notes].join("\n"));
  else {
    console.log(printableJson(review ? review.changes.map(changeAsJson) : tools.map(toolAsJson)));
    for (const note of notes) console.error(note);
  }
  return unread.length > 0 ? EXIT_ERRORS_FOUND : EXIT_CLEAN;
}
