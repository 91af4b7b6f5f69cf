import { basename } from "node:path";
import { FileChangeType, type Connection, type FileEvent, type InitializeParams } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { isInNodeModules } from "../project/file-kinds.ts";
import { realPath } from "../project/paths.ts";
import { isConfigFile } from "./config-errors.ts";
import { ConfigFiles } from "./config-files.ts";
import { Folders, settingsFrom, type Settings } from "./folders.ts";
import { LiveChecks } from "./live-checks.ts";
import type { InitializationOptions } from "./protocol.ts";
import { Publisher } from "./publisher.ts";
import { Surveyor } from "./surveyor.ts";
import { Workspace } from "./workspace.ts";

/** Besides the sources, the files that decide which files are read and where imports lead. */
const STEERS = /^(package\.json|[jt]sconfig.*\.json|deno\.jsonc?|import_map\.json|\.gitignore)$/;

/** Knows what has to be worked out again after each kind of change. */
export class Session {
  readonly workspace: Workspace;
  readonly checks: LiveChecks;
  readonly surveyor: Surveyor;
  readonly configFiles: ConfigFiles;
  readonly #connection: Connection;
  readonly #params: InitializeParams;
  readonly #publisher: Publisher;
  #folderUris: readonly string[];
  #pushedSettings: unknown;
  /** Settles when the latest settings are in force. */
  ready: Promise<void> = Promise.resolve();

  constructor(connection: Connection, params: InitializeParams) {
    this.#connection = connection;
    this.#params = params;
    this.#folderUris = params.workspaceFolders?.map(({ uri }) => uri) ?? (params.rootUri ? [params.rootUri] : []);
    const publisher = (this.#publisher = new Publisher(connection));
    const configFiles = (this.configFiles = new ConfigFiles(publisher));
    const workspace = (this.workspace = new Workspace((error) => configFiles.found(error)));
    workspace.folders = new Folders(
      this.#folderUris.map((uri) => ({ uri, settings: settingsFrom(undefined) })),
      settingsFrom(undefined),
    );
    this.checks = new LiveChecks(workspace, {
      checked: (document) => {
        publisher.send(document.uri, workspace.diagnosticsOf(document), document.version);
        if (configFiles.review()) this.#everythingChanged();
        else this.surveyor.notify();
      },
      changed: (path) => this.#sourceChanged(path),
    });
    const { checksWorkspace = false } = (params.initializationOptions ?? {}) as InitializationOptions;
    this.surveyor = new Surveyor({ connection, workspace, publisher, configFiles }, checksWorkspace);
  }

  /** Trusts nothing that was read before, in case a change went unnoticed. */
  readAfresh(): void {
    this.configFiles.review();
    this.#recheckOpenDocuments();
    this.checks.finish();
  }

  close(uri: string): void {
    this.configFiles.close(uri);
    const document = this.workspace.document(uri);
    if (!document) return;
    this.workspace.close(uri);
    this.#publisher.send(uri, this.surveyor.diagnosticsAt(document.path));
    this.#sourceChanged(document.realPath);
  }

  changeFolders(added: readonly string[], removed: readonly string[]): void {
    this.#folderUris = [...this.#folderUris.filter((uri) => !removed.includes(uri)), ...added];
    if (removed.length > 0) this.ready = this.ready.then(() => this.configFiles.forget());
    this.loadSettings();
  }

  /** `pushed` serves an editor that cannot be asked for its settings. */
  loadSettings(pushed: unknown = this.#pushedSettings): void {
    this.#pushedSettings = pushed;
    const settingsIn = async (scopeUri?: string): Promise<Settings> => {
      if (!this.#params.capabilities.workspace?.configuration) return settingsFrom(pushed);
      const asked = this.#connection.workspace.getConfiguration({ scopeUri, section: "surefoot" });
      return settingsFrom(await asked.catch(() => pushed));
    };
    this.ready = this.ready.then(async () => {
      const folders = Promise.all(this.#folderUris.map(async (uri) => ({ uri, settings: await settingsIn(uri) })));
      this.workspace.folders = new Folders(...(await Promise.all([folders, settingsIn()])));
      this.checks.start();
      this.#everythingChanged();
    });
  }

  filesChanged(events: readonly FileEvent[]): void {
    const changes = events
      .map(({ uri, type }) => ({ path: URI.parse(uri).fsPath, type }))
      .filter(({ path }) => !isInNodeModules(path) && !/[/\\]\.git([/\\]|$)/.test(path));
    const configs = changes.map(({ path }) => path).filter(isConfigFile);
    const isMended = this.configFiles.review(configs);
    if (isMended || configs.length > 0 || changes.some(({ path }) => STEERS.test(basename(path))))
      return this.#everythingChanged();

    if (changes.some(({ type }) => type !== FileChangeType.Changed)) {
      this.#recheckOpenDocuments();
      this.surveyor.notify((survey) => survey.listAgain());
    }
    // What is open has been seen as it was typed.
    for (const { path } of changes) if (!this.workspace.documentAt(path)) this.#sourceChanged(realPath(path));
  }

  #sourceChanged(path: string): void {
    this.workspace.changed(path);
    this.checks.scheduleDependentsOf(path);
    this.surveyor.notify((survey) => survey.changed(path));
    if (this.workspace.documents.some(({ toolImports }) => toolImports.has(path))) this.#refreshLenses();
  }

  #everythingChanged(): void {
    this.#recheckOpenDocuments();
    this.surveyor.notify((survey) => survey.startOver());
  }

  #recheckOpenDocuments(): void {
    this.workspace.forgetResolved();
    this.checks.schedule(this.workspace.documents);
    this.#refreshLenses();
  }

  #refreshLenses(): void {
    if (!this.#params.capabilities.workspace?.codeLens?.refreshSupport) return;
    // An editor that is closing may refuse, and has no lenses to draw.
    this.#connection.sendRequest("workspace/codeLens/refresh").catch(() => undefined);
  }
}
