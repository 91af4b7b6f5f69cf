import { Disposable, MarkdownString, StatusBarAlignment, ThemeColor, window } from "vscode";
import { State } from "vscode-languageclient/node";
import { count } from "../../eslint-plugin/src/check/count.ts";
import { link, prose } from "../../eslint-plugin/src/server/markdown.ts";
import type { WorkspaceSummary } from "../../eslint-plugin/src/server/protocol.ts";
import { describeSummary } from "../../eslint-plugin/src/server/summary-words.ts";
import type { Client } from "./client.ts";
import type { Findings } from "./findings.ts";
import { describeProgress, nameOf } from "./words.ts";
import type { WorkspaceState } from "./workspace-state.ts";

const MAX_REASONS = 5;

interface Look {
  readonly icon: string;
  readonly words: readonly (string | false | undefined)[];
  /** Paragraphs of Markdown. */
  readonly tooltip: readonly string[];
}

/** Says that Surefoot runs, what it found and what it covers. A tick means that it saw everything, and found nothing. */
export function showStatus(client: Client, findings: Findings, state: WorkspaceState): Disposable {
  const item = window.createStatusBarItem("surefoot.status", StatusBarAlignment.Right);
  function draw(): void {
    const isDown = client.state !== State.Running && client.state !== State.Starting;
    const { icon, words, tooltip } = isDown ? DOWN : lookOf(state, findings.count);
    item.text = [`$(${icon}) Surefoot`, words.filter(Boolean).join(" · ")].filter(Boolean).join(": ");
    item.tooltip = new MarkdownString(tooltip.join("\n\n"));
    item.backgroundColor = isDown ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    item.command = isDown ? "surefoot.restart" : "surefoot.checkWorkspace";
  }
  item.name = "Surefoot";
  item.show();
  return Disposable.from(item, client.onDidChangeState(draw), findings.onDidChange(draw), state.onDidChange(draw));
}

const DOWN: Look = {
  icon: "debug-disconnect",
  words: ["stopped"],
  tooltip: ["Surefoot's server has stopped. Click to start it."],
};

function lookOf({ status, isGivenUp }: WorkspaceState, shown: number): Look {
  if (status?.progress) return { icon: "sync~spin", words: ["checking"], tooltip: [describeProgress(status.progress)] };
  // The summary knows nothing of open files outside the workspace.
  const found = Math.max(shown, status ? status.summary.errors + status.summary.warnings : 0);
  const findings = found > 0 && count(found, "finding");
  if (!status) {
    const why = isGivenUp ? ", as the server kept stopping while it checked the workspace" : "";
    return {
      icon: findings ? "warning" : "eye",
      words: [findings, "open files only"],
      tooltip: [`Only the open files are checked${why}. Click to check the workspace.`],
    };
  }
  const { summary } = status;
  const { tools, jobs } = summary.coverage;
  const gap = worstGapOf(summary);
  const reasons = [...summary.badConfigs, ...summary.unread]
    .slice(0, MAX_REASONS)
    .map(({ uri, reason }) => `- ${link(nameOf(uri), uri)}: ${prose(reason)}`);
  return {
    icon: findings ? "warning" : gap ? "question" : "check",
    words: [findings, count(tools, "tool"), jobs > 0 && count(jobs, "job"), gap],
    tooltip: [
      ...describeSummary(summary, nameOf).map(prose),
      reasons.join("\n"),
      "Tests, and what `.gitignore` names, are left out. Click to check again.",
    ],
  };
}

function worstGapOf({ badConfigs, isCancelled, unread, coverage }: WorkspaceSummary): string | undefined {
  if (badConfigs.length > 0) return "settings not valid";
  if (isCancelled) return "check cancelled";
  if (unread.length > 0) return `${count(unread.length, "file")} not checked`;
  if (coverage.sdksWithoutTools.length > 0) return "no handler found";
  if (coverage.toolSets > 0) return `${count(coverage.toolSets, "tool set")} not seen`;
  return coverage.untracedCalls > 0 ? `${count(coverage.untracedCalls, "call")} not traced` : undefined;
}
