import * as fs from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { generateText, type ModelMessage } from "ai";

export class Session {
  constructor(private readonly id: string, private readonly messages: ModelMessage[]) {}

  // `--resume` starts from this file.
  private get location() {
    return resolve(homedir(), ".helper", "sessions", `${this.id}.json`);
  }

  async turn(content: string) {
    this.messages.push({ role: "user", content });
    const { response, text } = await generateText({ model: "some/model", messages: this.messages });
    this.messages.push(...response.messages);
    fs.writeFileSync(this.location, JSON.stringify(this.messages)); // expect: require-atomic-handoff
    return text;
  }
}
