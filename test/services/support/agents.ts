import { fork } from "node:child_process";
import { once } from "node:events";
import path from "node:path";

class Agent {
  #child;
  #handlers = {};
  #end;

  constructor(settings) {
    const script = path.join(import.meta.dirname, "agent.mjs");
    this.#child = fork(script, [JSON.stringify(settings)], { execArgv: [], serialization: "advanced" });
    this.pid = this.#child.pid;
    this.exited = once(this.#child, "exit");
    this.#child.on("exit", (code, signal) => this.#end({ died: signal ?? code }));
    this.#child.on("message", (message) => (message.end ? this.#end(message.end) : this.#answer(message)));
    this.ready = new Promise((resolve) => (this.#end = resolve));
  }

  /** Resolves to `{ value }`, `{ error, message }` or `{ died }`. `handlers` answer the agent's requests. */
  call(command, argument, handlers = {}) {
    this.#handlers = handlers;
    this.#child.send({ command, argument });
    return new Promise((resolve) => (this.#end = resolve));
  }

  signal(name) {
    this.#child.kill(name);
  }

  async kill() {
    this.signal("SIGKILL");
    await this.exited;
  }

  async #answer({ question, detail }) {
    let reply;
    try {
      reply = { value: await this.#handlers[question](detail) };
    } catch (error) {
      reply = { error: error.message };
    }
    if (this.#child.connected) this.#child.send({ reply }, () => {});
  }
}

/** Starts agents for a test, and ends them after it. */
export function useAgents(settingsOf) {
  const started = [];
  afterEach(() => Promise.all(started.splice(0).map((agent) => agent.kill())));
  return async (count, more = () => ({})) => {
    const agents = Array.from({ length: count }, (_, index) => new Agent({ ...settingsOf(), ...more(index) }));
    started.push(...agents);
    for (const agent of agents) if ((await agent.ready) !== "ready") throw new Error("An agent did not start.");
    return agents;
  };
}
