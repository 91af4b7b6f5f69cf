import fs from "node:fs/promises";
import path from "node:path";

export class Storage {
  constructor(dir) {
    this.dir = dir;
  }

  async load(name) {
    try {
      return JSON.parse(await fs.readFile(path.join(this.dir, `${name}.json`), "utf8"));
    } catch (error) {
      if (error.code === "ENOENT") return [];
      throw error;
    }
  }

  async save(name, records) {
    await fs.mkdir(this.dir, { recursive: true });
    await fs.writeFile(path.join(this.dir, `${name}.json`), JSON.stringify(records, null, 2));
  }

  // The user edits clients.json by hand.
  async getClient(name) {
    const clients = await this.load("clients");
    const client = clients.find((c) => c.name === name);
    if (!client) throw new Error(`No client named ${name} in clients.json`);
    return client;
  }
}
