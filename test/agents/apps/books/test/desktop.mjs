// A desktop assistant that starts the server and talks to it over stdio.
import fs from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

export class Desktop {
  #clients = [];
  #wish = 0;
  #connection;
  #transport;

  /** Each account has its own credentials and its own folder. */
  constructor(world, account) {
    this.world = world;
    this.account = account;
    this.dir = path.join(world.home, account);
    fs.mkdirSync(this.dir);
    world.atExit(() => this.kill());
    world.defer(() => this.#connection?.close());
  }

  async start() {
    const { world } = this;
    const env = {
      ...world.env,
      BOOKS_DIR: this.dir,
      MAIL_FROM: "me@example.test",
      STRIPE_SECRET_KEY: `sk_test_${this.account}`,
      STRIPE_MOCK_PORT: new URL(world.provider.url).port,
      RESEND_API_KEY: `re_${this.account}`,
      RESEND_BASE_URL: world.provider.url,
    };
    await this.#connection?.close();
    this.#transport = new StdioClientTransport({ ...world.script("start"), cwd: world.dir, env, stderr: "pipe" });
    this.#transport.stderr.on("data", world.log);
    this.#connection = new Client({ name: "desktop", version: "1.0.0" });
    await this.#connection.connect(this.#transport);
    return this;
  }

  kill() {
    if (this.#transport?.pid) process.kill(this.#transport.pid, "SIGKILL");
  }

  async restart() {
    this.kill();
    await this.start();
  }

  addClient(name, stripeId = name) {
    this.#clients.push({ name, stripeId, email: `${stripeId}@example.test` });
    fs.writeFileSync(path.join(this.dir, "clients.json"), JSON.stringify(this.#clients));
    return name;
  }

  /** Makes a call. `acts` is what the provider does if it succeeds. The same call again is a retry. */
  async call(judge, { name, input, acts = [] }, { repeat = false } = {}) {
    const { tools } = await judge.call(this.#connection.listTools());
    const offered = tools.find((tool) => tool.name === name).inputSchema.properties?.repeat;
    const result = await judge.call(
      this.#connection
        .callTool({ name, arguments: repeat && offered ? { ...input, repeat } : input })
        .catch((error) => ({ isError: true, error: error.message })),
    );
    const ok = !judge.isFailure(result);
    if (ok) for (const act of acts) judge.toldOfSuccess(act, this.#wish);
    return { ok, said: JSON.stringify(result) };
  }

  /** The user wants the same thing once more. */
  repeat(judge, request) {
    this.#wish++;
    return this.call(judge, request, { repeat: true });
  }

  async paid(judge, client) {
    const { said } = await this.call(judge, { name: "get_statement", input: { client } });
    return Number(said.match(/paidCents\W+(\d+)/)?.[1]);
  }
}
