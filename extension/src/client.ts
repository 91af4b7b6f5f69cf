import { languages, type ExtensionContext, type LogOutputChannel, type TextDocument } from "vscode";
import {
  CloseAction,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  TransportKind,
  type ErrorHandler,
} from "vscode-languageclient/node";
import type { InitializationOptions } from "../../eslint-plugin/src/server/protocol.ts";
import type { Findings } from "./findings.ts";
import { guardedActions } from "./quick-fixes.ts";

export type Client = LanguageClient;

const DOCUMENTS = ["javascript", "javascriptreact", "typescript", "typescriptreact"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);
const MAX_DEATHS = 5;
const DEATHS_COUNT_FOR_MS = 3 * 60_000;

export const isChecked = (document: TextDocument): boolean => languages.match(DOCUMENTS, document) > 0;

/** The server is always the bundled one, on the editor's own Node: nothing in the workspace is ever run. */
export function createClient(context: ExtensionContext, log: LogOutputChannel, findings: Findings): Client {
  const module = context.asAbsolutePath("dist/server.cjs");
  const client: Client = new LanguageClient(
    "surefoot",
    "Surefoot",
    { module, transport: TransportKind.stdio, options: { cwd: context.extensionPath } },
    {
      documentSelector: DOCUMENTS,
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: { isSurefootExtension: true } satisfies InitializationOptions,
      errorHandler: restartingHandler(log),
      middleware: {
        handleDiagnostics: (uri, diagnostics) => findings.set(uri, diagnostics),
        provideCodeActions: (...asked) => guardedActions(client, ...asked),
      },
    },
  );
  client.onDidChangeState(({ newState }) => newState === State.Stopped && findings.clear());
  return client;
}

export const execute = (client: Client, command: string, ...values: unknown[]): Promise<unknown> =>
  client.sendRequest(ExecuteCommandRequest.type, { command, arguments: values });

/** The client itself logs the exit code or signal, and all that the server wrote to standard error. */
function restartingHandler(log: LogOutputChannel): ErrorHandler {
  let deaths: number[] = [];
  return {
    error: () => ({ action: ErrorAction.Continue, handled: true }),
    closed() {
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
