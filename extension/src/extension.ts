import { commands, Uri, window, workspace, type ExtensionContext } from "vscode";
import * as protocol from "../../eslint-plugin/src/server/protocol.ts";
import { checkWorkspace } from "./check-workspace.ts";
import { createClient, restarter, type Client } from "./client.ts";
import { isChecked, isSynced } from "./documents.ts";
import { Findings } from "./findings.ts";
import { Previews } from "./preview.ts";
import { ask } from "./question.ts";
import { APPLY_FIX, applyFix, execute } from "./quick-fixes.ts";
import { RuntimeInstaller } from "./runtime.ts";
import { showTool } from "./show-tool.ts";
import { showStatus } from "./status.ts";
import { showTools } from "./tools-view.ts";
import { Typing } from "./typing.ts";
import { WorkspaceState } from "./workspace-state.ts";

let client: Client | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Surefoot", { log: true });
  const typing = new Typing(({ document }) => isSynced(document));
  const [findings, state, previews] = [new Findings(typing), new WorkspaceState(), new Previews()];
  const server = (client = createClient(context, { log, findings, state, typing }));
  const [installer, restart] = [new RuntimeInstaller(context, log), restarter(server)];

  const handlers = {
    "surefoot.checkWorkspace": () => checkWorkspace(server),
    "surefoot.fixAll": () => fixAll(server),
    "surefoot.restart": restart,
    [protocol.INSTALL_RUNTIME]: (uri?: unknown) =>
      installer.install(typeof uri === "string" ? Uri.parse(uri) : window.activeTextEditor?.document.uri),
    [APPLY_FIX]: applyFix.bind(undefined, server, previews),
    [protocol.SHOW_TOOL]: showTool.bind(undefined, server, state),
  };
  context.subscriptions.push(
    ...[log, typing, findings, state, previews, showStatus(server, findings, state), showTools(server, state)],
    ...Object.entries(handlers).map(([id, handler]) => commands.registerCommand(id, handler)),
    server.onRequest(protocol.ASK, ask),
    server.onNotification(protocol.RUNTIME_MISSING, ({ uri }: { uri: string }) => installer.offer(Uri.parse(uri))),
    workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("surefoot.checkOnOpen") && !state.status && restart(),
    ),
  );
  await server.start();
}

export const deactivate = async (): Promise<void> => (client?.isRunning() ? client.stop() : undefined);

async function fixAll(server: Client): Promise<void> {
  const document = window.activeTextEditor?.document;
  if (!document || !isChecked(document))
    return void window.showInformationMessage("Open a JavaScript or TypeScript file to fix it.");
  await execute(server, protocol.COMMANDS.fixAll, { uri: server.code2ProtocolConverter.asUri(document.uri) });
}
