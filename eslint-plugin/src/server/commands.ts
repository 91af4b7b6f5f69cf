import {
  CancellationTokenSource,
  ErrorCodes,
  ResponseError,
  type CancellationToken,
  type Connection,
  type ExecuteCommandParams,
  type ProgressToken,
} from "vscode-languageserver";
import { URI, Utils } from "vscode-uri";
import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import type { ActionContext } from "./code-actions.ts";
import { fixAll } from "./fix-all.ts";
import { COMMANDS, RUNTIME_MISSING, type DocumentVersion, type FixNotice, type WorkspaceSummary } from "./protocol.ts";
import { lacksRuntime } from "./runtime-import.ts";
import type { Session } from "./session.ts";
import { describeSummary, hasGaps } from "./summary-words.ts";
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
    command === COMMANDS.fixAll ? await fixAll(document, target.version ?? document.version, context) : target;
  if (notice) tellOfFix(notice, document.path, context);
  return null;
}

async function checkWorkspace(
  request: CancellationToken,
  progressToken: ProgressToken | undefined,
  context: CommandContext,
): Promise<WorkspaceSummary> {
  const { connection, session, isSurefootExtension } = context;
  const source = new CancellationTokenSource();
  const { token } = source;
  request.onCancellationRequested(() => source.cancel());
  const own = progressToken === undefined ? await connection.window.createWorkDoneProgress() : undefined;
  own?.token.onCancellationRequested(() => source.cancel());
  if (request.isCancellationRequested) source.cancel();
  const progress = own ?? connection.window.attachWorkDoneProgress(progressToken);
  progress.begin("Surefoot: checking the workspace", 0, undefined, true);
  try {
    session.readAfresh();
    const summary = await session.surveyor.checkWorkspace(token, ({ done, total }) =>
      progress.report(Math.floor((100 * done) / (total || 1)), `${done} of ${total} files`),
    );
    const sentences = describeSummary(summary, (uri) => Utils.basename(URI.parse(uri)));
    if (!isSurefootExtension) tell(context, hasGaps(summary) ? "Warning" : "Info", sentences.join(" "));
    return summary;
  } finally {
    progress.done();
  }
}

function tellOfFix(notice: FixNotice, path: string, context: CommandContext): void {
  const { uri, unsafe, importsRuntime, elsewhere } = notice;
  // There the user sees the fix, and can undo it.
  if (elsewhere && context.isSurefootExtension) {
    const shown = { uri: elsewhere.uri, selection: elsewhere.range, takeFocus: true };
    context.connection.window.showDocument(shown).catch(() => undefined);
  }
  if (unsafe) tell(context, "Warning", unsafe);
  if (!importsRuntime || !lacksRuntime(path)) return;
  if (context.isSurefootExtension) return void context.connection.sendNotification(RUNTIME_MISSING, { uri });
  tell(
    context,
    "Info",
    `The fixed code imports ${RUNTIME_PACKAGE}, which is not installed. Run \`surefoot init\` to install it.`,
  );
}
