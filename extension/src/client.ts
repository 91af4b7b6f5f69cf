import type { ExtensionContext, LogOutputChannel } from "vscode";
import {
  CloseAction,
  ErrorAction,
  HoverRequest,
  LanguageClient,
  PublishDiagnosticsNotification,
  RevealOutputChannelOn,
  State,
  TransportKind,
  type ErrorHandler,
} from "vscode-languageclient/node";
import { STATUS } from "../../eslint-plugin/src/server/protocol.ts";
import type { ExplainParams, InitializationOptions, WorkspaceStatus } from "../../eslint-plugin/src/server/protocol.ts";
import { SYNCED } from "./documents.ts";
import type { Findings } from "./findings.ts";
import { guardedActions } from "./quick-fixes.ts";
import { SERVER_FLAGS } from "./server-flags.ts";
import type { Typing } from "./typing.ts";
import type { WorkspaceState } from "./workspace-state.ts";

export type Client = LanguageClient;

interface Parts {
  readonly log: LogOutputChannel;
  readonly findings: Findings;
  readonly state: WorkspaceState;
  readonly typing: Typing;
}

const MAX_DEATHS = 5;
const DEATHS_COUNT_FOR_MS = 3 * 60_000;

/** The server is always the bundled one, on the editor's own Node: nothing in the workspace is ever run. */
export function createClient(context: ExtensionContext, { log, findings, state, typing }: Parts): Client {
  const module = context.asAbsolutePath("dist/server.cjs");
  const client: Client = new LanguageClient(
    "surefoot",
    "Surefoot",
    { module, transport: TransportKind.stdio, options: { cwd: context.extensionPath, execArgv: SERVER_FLAGS } },
    {
      documentSelector: SYNCED,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: (): InitializationOptions => ({
        isSurefootExtension: true,
        checksWorkspace: state.isWanted,
      }),
      errorHandler: restartingHandler(log, state),
      middleware: {
        provideCodeActions: (...asked) => guardedActions(client, ...asked),
        // A lens that comes and goes makes the lines below it jump.
        async provideCodeLenses(document, token, next) {
          await typing.pause();
          return token.isCancellationRequested ? undefined : next(document, token);
        },
        async provideHover(document, position, token) {
          const params: ExplainParams = {
            ...client.code2ProtocolConverter.asTextDocumentPositionParams(document, position),
            showsChain: findings.showsAt(document.uri, position),
          };
          const hover = await client
            .sendRequest(HoverRequest.type, params, token)
            .catch((error: unknown) => client.handleFailedRequest(HoverRequest.type, token, error, null, false));
          return client.protocol2CodeConverter.asHover(hover);
        },
      },
    },
  );
  // In place of the client's own handler, which drops the version.
  client.onNotification(PublishDiagnosticsNotification.type, ({ uri, version, diagnostics }) => {
    const from = client.protocol2CodeConverter;
    findings.set({ uri: from.asUri(uri), version, all: diagnostics.map((one) => from.asDiagnostic(one)) });
  });
  client.onNotification(STATUS, (status: WorkspaceStatus) => state.set(status));
  client.onDidChangeState(({ newState }) => {
    if (newState === State.Stopped) findings.clear();
    if (newState === State.Starting) state.serverStarts();
  });
  return client;
}

/** Restarts that overlap are one. */
export function restarter(client: Client): () => Promise<void> {
  let running: Promise<void> | undefined;
  async function restart(): Promise<void> {
    // A server that is too busy to answer is killed, and the client logs that.
    if (client.isRunning()) await client.stop().catch(() => undefined);
    await client.start();
  }
  return () => (running ??= restart().finally(() => (running = undefined)));
}

/** The client itself logs the exit code or signal, and all that the server wrote to standard error. */
function restartingHandler(log: LogOutputChannel, state: WorkspaceState): ErrorHandler {
  let deaths: number[] = [];
  return {
    error: () => ({ action: ErrorAction.Continue, handled: true }),
    closed() {
      state.serverDied();
      deaths = [...deaths.filter((time) => Date.now() - time < DEATHS_COUNT_FOR_MS), Date.now()];
      if (deaths.length < MAX_DEATHS) {
        log.warn("The server has stopped, and is being started again.");
        return { action: CloseAction.Restart, handled: true };
      }
      deaths = [];
      const message = `Surefoot's server stopped ${MAX_DEATHS} times in 3 minutes. Its output says why. Run “Surefoot: Restart the Server” to try again.`;
      return { action: CloseAction.DoNotRestart, message };
    },
  };
}
