import { commands, window, type ExtensionContext } from "vscode";
import { COMMANDS, RUNTIME_MISSING, SHOW_TOOL, TOOLS_CHANGED } from "../../eslint-plugin/src/server/protocol.ts";
import { checkWorkspace } from "./check-workspace.ts";
import { createClient, execute, isChecked, type Client } from "./client.ts";
import { Findings } from "./findings.ts";
import { Previews } from "./preview.ts";
import { APPLY_FIX, applyFix } from "./quick-fixes.ts";
import { installRuntime, offerRuntime } from "./runtime.ts";
import { showTool } from "./show-tool.ts";
import { Status } from "./status.ts";
import { ToolsView } from "./tools-view.ts";

let client: Client | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Surefoot", { log: true });
  const findings = new Findings();
  const server = (client = createClient(context, log, findings));
  const [status, tools, previews] = [new Status(server, findings), new ToolsView(server), new Previews()];

  const handlers = {
    "surefoot.checkWorkspace": () => status.showWork(checkWorkspace(server)),
    "surefoot.fixAll": () => fixAll(server),
    "surefoot.installRuntime": () => installRuntime(context, window.activeTextEditor?.document.uri),
    "surefoot.restart": () => (server.isRunning() ? server.restart() : server.start()),
    [APPLY_FIX]: applyFix.bind(undefined, server, previews),
    [SHOW_TOOL]: showTool,
  };
  context.subscriptions.push(
    ...[log, findings, status, tools, previews],
    ...Object.entries(handlers).map(([id, handler]) => commands.registerCommand(id, handler)),
    server.onNotification(TOOLS_CHANGED, () => tools.refresh()),
    server.onNotification(RUNTIME_MISSING, ({ uri }: { uri: string }) =>
      offerRuntime(context, server.protocol2CodeConverter.asUri(uri)),
    ),
  );
  await server.start();
}

export const deactivate = async (): Promise<void> => (client?.isRunning() ? client.stop() : undefined);

async function fixAll(server: Client): Promise<void> {
  const document = window.activeTextEditor?.document;
  if (!document || !isChecked(document))
    return void window.showInformationMessage("Open a JavaScript or TypeScript file to fix it.");
  await execute(server, COMMANDS.fixAll, { uri: server.code2ProtocolConverter.asUri(document.uri) });
}
