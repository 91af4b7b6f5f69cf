import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { ProgressLocation, window, workspace, type ExtensionContext, type LogOutputChannel, type Uri } from "vscode";
import { withoutLinks, withQuotes } from "../../eslint-plugin/src/server/markdown.ts";
import { targetFor, type Target } from "./runtime-target.ts";

const MISSING = "The fixed code imports surefoot-runtime, which is not installed.";
// A package manager obeys the workspace's own settings and scripts.
const NEEDS_TRUST = "Installing it runs your package manager, so trust this workspace first.";

const say = (text: string, ...buttons: string[]): Thenable<string | undefined> =>
  window.showInformationMessage(withoutLinks(withQuotes(text)), ...buttons);

function agrees({ folder, newManifest, caveat = "" }: Target, lead: string): Thenable<string | undefined> {
  return say(`${lead} in “${basename(folder)}”${newManifest ? ", with a new package.json" : ""}? ${caveat}`, "Install");
}

/** Installs the copy of the runtime that the extension carries. */
export class RuntimeInstaller {
  readonly #script: string;
  readonly #log: LogOutputChannel;
  /** The folders in which a package manager is at work. */
  readonly #busy = new Set<string>();

  constructor(context: ExtensionContext, log: LogOutputChannel) {
    this.#script = context.asAbsolutePath("dist/installer.cjs");
    this.#log = log;
  }

  async offer(file: Uri): Promise<void> {
    const target = targetFor(file);
    if (!workspace.isTrusted) return void say(`${MISSING} ${NEEDS_TRUST}`);
    if (!target) return void say(MISSING);
    if (!this.#busy.has(target.folder) && (await agrees(target, `${MISSING} Install it`)))
      await this.#installIn(targetFor(file) ?? target);
  }

  async install(file: Uri | undefined): Promise<void> {
    if (!workspace.isTrusted) return void say(`The runtime was not installed. ${NEEDS_TRUST}`);
    const target = targetFor(file);
    if (!target) return void say("Open the project that should get the runtime first.");
    if (!target.caveat || (await agrees(target, "Install surefoot-runtime"))) await this.#installIn(target);
  }

  async #installIn({ folder, newManifest }: Target): Promise<void> {
    const manifest = join(folder, "package.json");
    if (workspace.textDocuments.some(({ isDirty, fileName }) => isDirty && fileName === manifest))
      return void say("The runtime was not installed. Save or revert package.json first, and try again.", "OK");
    if (this.#busy.has(folder)) return;
    this.#busy.add(folder);
    try {
      if (newManifest) await writeFile(manifest, `${JSON.stringify(newManifest, null, 2)}\n`, { flag: "wx" });
      const options = { location: ProgressLocation.Notification, title: "Installing surefoot-runtime" };
      void say(await window.withProgress(options, () => this.#run(folder)), "OK");
    } catch (error) {
      const message = withoutLinks(withQuotes(`The runtime was not installed. ${(error as Error).message}`));
      void window.showErrorMessage(message, "Show the Output").then((shows) => shows && this.#log.show());
    } finally {
      this.#busy.delete(folder);
    }
  }

  /** Gives the installer's last words, or throws them. It is no task, since VS Code saves every file before one. */
  async #run(cwd: string): Promise<string> {
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };
    const child = spawn(process.execPath, [this.#script], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    const last = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const)
      createInterface(child[stream]).on("line", (line) => this.#log.info((last[stream] = line)));
    const [status] = await once(child, "close");
    if (status !== 0) throw new Error(last.stderr);
    return last.stdout;
  }
}
