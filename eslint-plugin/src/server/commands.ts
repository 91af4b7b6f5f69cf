import { dirname, join } from "node:path";
import {
  CancellationTokenSource,
  ErrorCodes,
  ResponseError,
  type CancellationToken,
  type Connection,
  type ExecuteCommandParams,
  type ProgressToken,
} from "vscode-languageserver";
import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import { findUp } from "../project/paths.ts";
import type { ActionContext } from "./code-actions.ts";
import { fixAll } from "./fix-all.ts";
import { COMMANDS, RUNTIME_MISSING, type DocumentVersion, type FixNotice, type WorkspaceSummary } from "./protocol.ts";
import type { Session } from "./session.ts";
import { tell } from "./tell.ts";

export interface CommandContext extends ActionContext {
  readonly connection: Connection;
  readonly session: Session;
}

export async function execute(
  { command, arguments: values, workDoneToken }: ExecuteCommandParams,
  token: CancellationToken,
  context: CommandContext,
): Promise<WorkspaceSummary | null> {
  if (command === COMMANDS.checkWorkspace) return checkWorkspace(token, workDoneToken, context);
  const target = values?.[0] as (DocumentVersion & FixNotice) | undefined;
  const document = context.session.checks.current(String(target?.uri));
  if (!target || !document || (command !== COMMANDS.fixAll && command !== COMMANDS.afterFix)) {
    throw new ResponseError(ErrorCodes.InvalidParams, `${command} is unknown, or lacks the uri of an open document.`);
  }
  const notice =
    command === COMMANDS.fixAll
      ? await fixAll(context.connection, document, target.version ?? document.version, context)
      : target;
  if (notice) tellOfFix(notice, dirname(document.path), context);
  return null;
}

async function checkWorkspace(
  request: CancellationToken,
  progressToken: ProgressToken | undefined,
  { connection, session }: CommandContext,
): Promise<WorkspaceSummary> {
  const source = new CancellationTokenSource();
  const { token } = source;
  request.onCancellationRequested(() => source.cancel());
  const own = progressToken === undefined ? await connection.window.createWorkDoneProgress() : undefined;
  own?.token.onCancellationRequested(() => source.cancel());
  if (request.isCancellationRequested) source.cancel();
  const progress = own ?? connection.window.attachWorkDoneProgress(progressToken);
  progress.begin("Surefoot: checking the workspace", 0, undefined, true);
  try {
    for (const { uri } of session.workspace.documents) session.checks.current(uri);
    return await session.surveys.checkWorkspace({
      token,
      onProgress: (done, total) => progress.report(Math.floor((100 * done) / total), `${done} of ${total} files`),
    });
  } finally {
    progress.done();
  }
}

function tellOfFix(notice: FixNotice, folder: string, { connection, isSurefootExtension }: CommandContext): void {
  const { uri, unsafe, importsRuntime } = notice;
  // Other editors would stop to ask for the button.
  if (unsafe) tell(connection, "Warning", unsafe, isSurefootExtension ? "OK" : undefined);

  if (!importsRuntime || findUp(folder, [join("node_modules", RUNTIME_PACKAGE, "package.json")])) return;
  if (isSurefootExtension) return void connection.sendNotification(RUNTIME_MISSING, { uri });
  tell(
    connection,
    "Info",
    `The fixed code imports ${RUNTIME_PACKAGE}, which is not installed. Run \`surefoot init\` to install it.`,
  );
}
