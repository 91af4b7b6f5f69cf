import {
  CodeActionKind,
  DidChangeConfigurationNotification,
  DidChangeWatchedFilesNotification,
  ExecuteCommandRequest,
  FileChangeType,
  TextDocumentSyncKind,
  WatchKind,
  createConnection,
} from "vscode-languageserver/node";
import type { Connection, InitializeParams, ServerCapabilities } from "vscode-languageserver/node";
import { editable } from "../check/edits.ts";
import { describeFailure } from "../check/failure.ts";
import { version } from "../package-info.ts";
import { BASELINE_NAME } from "../project/baseline.ts";
import { CONFIG_NAME } from "../project/config.ts";
import { COMPONENT_EXTENSIONS, SOURCE_EXTENSIONS } from "../project/file-kinds.ts";
import { codeActions } from "./code-actions.ts";
import { codeLenses } from "./code-lenses.ts";
import { execute, type CommandContext } from "./commands.ts";
import type { OpenDocument } from "./document.ts";
import { hover } from "./hover.ts";
import { COMMANDS, TOOLS_REQUEST, type InitializationOptions } from "./protocol.ts";
import { Session } from "./session.ts";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  hoverProvider: true,
  codeLensProvider: { resolveProvider: false },
  executeCommandProvider: { commands: Object.values(COMMANDS), workDoneProgress: true },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

const WATCHERS = [
  {
    globPattern: `**/*.{${[...SOURCE_EXTENSIONS, ...COMPONENT_EXTENSIONS].map((extension) => extension.slice(1)).join()}}`,
  },
  {
    globPattern: `**/{${CONFIG_NAME},${BASELINE_NAME},package.json,tsconfig*.json,jsconfig*.json,deno.json,deno.jsonc,import_map.json,.gitignore}`,
  },
  // A folder that is moved or deleted gives one event, and none for its files.
  { globPattern: "**/*", kind: WatchKind.Create | WatchKind.Delete },
];

/** Serves one editor over standard input and output, until that editor ends the process. */
export function serve(): void {
  const connection = createConnection(process.stdin, process.stdout);
  connection.onInitialize((params) => {
    const session = new Session(connection, params);
    followChanges(connection, session, params);
    answerRequests(connection, session, params);
    return { capabilities: CAPABILITIES, serverInfo: { name: "Surefoot", version } };
  });
  connection.listen();
}

function followChanges(connection: Connection, session: Session, { capabilities }: InitializeParams): void {
  const { workspace, checks, configFiles } = session;
  connection.onInitialized(() => {
    const { didChangeWatchedFiles, didChangeConfiguration, workspaceFolders } = capabilities.workspace ?? {};
    const warn = (error: unknown): void => connection.console.warn(`Changes may go unnoticed. ${String(error)}`);
    if (didChangeWatchedFiles?.dynamicRegistration) {
      connection.client
        .register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS })
        .then(() => (workspace.isWatched = true), warn);
    }
    if (didChangeConfiguration?.dynamicRegistration)
      connection.client.register(DidChangeConfigurationNotification.type, { section: "surefoot" }).catch(warn);
    if (workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) =>
        session.changeFolders(added.map(uriOf), removed.map(uriOf)),
      );
    }
    connection.console.info(`Surefoot ${version} runs in process ${process.pid}, on Node ${process.version}.`);
    session.loadSettings();
  });
  connection.onDidChangeConfiguration(({ settings }) =>
    session.loadSettings((settings as { surefoot?: unknown } | null)?.surefoot),
  );
  connection.onDidChangeWatchedFiles(({ changes }) => session.filesChanged(changes));
  connection.onDidOpenTextDocument(({ textDocument }) => {
    configFiles.open(textDocument);
    const document = workspace.open(textDocument);
    if (document) checks.edited(document);
  });
  connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) => {
    configFiles.update(uri, contentChanges, version);
    const document = workspace.document(uri);
    document?.update(contentChanges, version);
    if (document) checks.edited(document);
  });
  // All that an editor which watches no files says about them.
  connection.onDidSaveTextDocument(({ textDocument: { uri } }) =>
    session.filesChanged([{ uri, type: FileChangeType.Changed }]),
  );
  connection.onDidCloseTextDocument(({ textDocument }) => session.close(textDocument.uri));
}

const uriOf = ({ uri }: { uri: string }): string => uri;

function answerRequests(connection: Connection, session: Session, params: InitializeParams): void {
  /** A fault in one answer is logged, and is no reason for a pop-up at each keystroke. */
  function orElse<T>(fallback: T, compute: () => T): T {
    try {
      return compute();
    } catch (error) {
      connection.console.warn(`${describeFailure(error)}\n${error instanceof Error ? error.stack : ""}`);
      return fallback;
    }
  }

  async function about<T>(uri: string, fallback: T, answer: (document: OpenDocument) => T): Promise<T> {
    await session.ready;
    const document = session.checks.current(uri);
    return document ? orElse(fallback, () => answer(document)) : fallback;
  }

  const { isSurefootExtension = false } = (params.initializationOptions ?? {}) as InitializationOptions;
  const context: CommandContext = {
    connection,
    session,
    isSurefootExtension,
    workspace: session.workspace,
    capabilities: params.capabilities,
    repairOf: ({ finding }) =>
      orElse({ fixes: [], refused: "Surefoot failed to work one out. Its log says why." }, () =>
        editable(finding.repair(), finding.place.file.path, session.workspace.obstacle),
      ),
  };
  connection.onCodeAction((asked) => about(asked.textDocument.uri, [], (one) => codeActions(one, asked, context)));
  connection.onHover((asked) => about(asked.textDocument.uri, null, (one) => hover(one, asked, context)));
  connection.onCodeLens(({ textDocument }) =>
    about(textDocument.uri, [], (one) => codeLenses(one, session.workspace, isSurefootExtension)),
  );
  connection.onRequest(ExecuteCommandRequest.type, async (asked, token) => {
    await session.ready;
    return execute(asked, token, context);
  });
  connection.onRequest(TOOLS_REQUEST, async () => {
    await session.ready;
    session.checks.finish();
    return session.surveyor.tools();
  });
}
