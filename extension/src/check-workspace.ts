import { randomUUID } from "node:crypto";
import { commands, ProgressLocation, window, workspace } from "vscode";
import { ExecuteCommandRequest, WorkDoneProgress } from "vscode-languageclient/node";
import { withoutLinks, withQuotes } from "../../eslint-plugin/src/server/markdown.ts";
import { COMMANDS, type WorkspaceSummary } from "../../eslint-plugin/src/server/protocol.ts";
import { describeSummary, hasGaps } from "../../eslint-plugin/src/server/summary-words.ts";
import type { Client } from "./client.ts";
import { nameOf } from "./words.ts";

export async function checkWorkspace(client: Client): Promise<void> {
  if (!workspace.workspaceFolders?.length) return void window.showInformationMessage("Open a folder to check it.");
  const summary = await withProgress(client);
  if (!summary || summary.isCancelled) return;
  const message = withoutLinks(withQuotes(describeSummary(summary, nameOf).join(" ")));
  // Without a button, the message would be cut to one line.
  void (hasGaps(summary) ? window.showWarningMessage(message, "OK") : window.showInformationMessage(message, "OK"));
  const { errors, warnings, unread, badConfigs } = summary;
  if (errors + warnings + unread.length + badConfigs.length > 0)
    await commands.executeCommand("workbench.panel.markers.view.focus");
}

function withProgress(client: Client): Thenable<WorkspaceSummary | undefined> {
  const options = { location: ProgressLocation.Notification, title: "Checking with Surefoot", cancellable: true };
  return window.withProgress(options, async (progress, token) => {
    const workDoneToken = randomUUID();
    let shown = 0;
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (step) => {
      if (step.kind !== "report") return;
      const { message, percentage = shown } = step;
      progress.report({ message, increment: percentage - shown });
      shown = percentage;
    });
    try {
      const params = { command: COMMANDS.checkWorkspace, workDoneToken };
      return (await client.sendRequest(ExecuteCommandRequest.type, params, token)) as WorkspaceSummary;
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      throw error;
    } finally {
      listener.dispose();
    }
  });
}
