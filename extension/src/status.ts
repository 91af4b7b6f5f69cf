import { Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";
import { State } from "vscode-languageclient/node";
import type { Client } from "./client.ts";
import type { Findings } from "./findings.ts";
import { count } from "./words.ts";

export class Status implements Disposable {
  readonly #item = window.createStatusBarItem("surefoot.status", StatusBarAlignment.Right);
  readonly #client: Client;
  readonly #findings: Findings;
  readonly #listeners: Disposable;
  #jobs = 0;

  constructor(client: Client, findings: Findings) {
    this.#client = client;
    this.#findings = findings;
    const draw = (): void => this.#draw();
    this.#listeners = Disposable.from(client.onDidChangeState(draw), findings.onDidChange(draw));
    this.#item.name = "Surefoot";
    this.#item.show();
  }

  async showWork(job: Promise<void>): Promise<void> {
    this.#jobs++;
    this.#draw();
    await job.finally(() => {
      this.#jobs--;
      this.#draw();
    });
  }

  dispose(): void {
    this.#listeners.dispose();
    this.#item.dispose();
  }

  #draw(): void {
    const [item, found, { state }] = [this.#item, this.#findings.count, this.#client];
    const isDown = state !== State.Running && state !== State.Starting;
    item.backgroundColor = isDown ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    item.command = isDown ? "surefoot.restart" : "surefoot.checkWorkspace";
    item.tooltip = isDown
      ? "Surefoot's server has stopped. Click to start it."
      : `${count(found, "finding")} in the files checked so far. Click to check the workspace.`;
    if (isDown) item.text = "$(debug-disconnect) Surefoot";
    else if (this.#jobs > 0 || state === State.Starting) item.text = "$(sync~spin) Surefoot";
    else item.text = found > 0 ? `$(warning) Surefoot: ${found}` : "$(check) Surefoot";
  }
}
