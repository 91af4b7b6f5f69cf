import { rename, writeFile } from "node:fs/promises";

export class Progress {
  private done: string[] = [];

  async finish(step: string) {
    this.done.push(step);
    await this.save();
  }

  private async save() {
    const path = "data/checkpoint.json";
    await writeFile(`${path}.tmp`, JSON.stringify({ done: this.done })); // expect: require-atomic-handoff
    await rename(`${path}.tmp`, path);
  }
}
