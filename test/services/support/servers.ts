// Real servers on temporary folders and free ports.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

function program(name, debianPackage) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => b - a) : [];
  const folders = [
    ...process.env.PATH.split(path.delimiter),
    ...versions.map((v) => path.join(DEBIAN_POSTGRES, v, "bin")),
  ];
  const found = folders.map((folder) => path.join(folder, name)).find(existsSync);
  if (!found) throw new Error(`${name} is not on the PATH. On Debian: apt-get install ${debianPackage}`);
  return found;
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

/** Makes the kernel refuse, or again allow, every write of a process to a file. */
export function limitDisk(pid, refuse, user = {}) {
  execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${refuse ? 0 : "unlimited"}:`], { ...user, stdio: "pipe" });
}

class Server {
  #child;
  #exited;
  #killOnExit = () => this.#child.kill(this.crashSignal);

  constructor(description) {
    Object.assign(this, description);
  }

  async start() {
    const child = spawn(this.command, this.args, { ...this.user, cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    this.#child = child;
    this.#exited = once(child, "close");
    process.once("exit", this.#killOnExit);
    let log = "";
    await new Promise((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on(
          "data",
          (text) => /ready to accept connections|\+monitor master/i.test((log = log.slice(-4000) + text)) && resolve(),
        );
      }
      this.#exited.then(() => reject(new Error(`${this.command} did not start:\n${log}`)), reject);
    });
    return this;
  }

  /** Ends the server with no chance to save anything. */
  async crash() {
    this.#child.kill(this.crashSignal);
    await this.#exited;
    process.off("exit", this.#killOnExit);
  }

  /** Lasts until the server is next started. */
  refuseWrites() {
    const { pid } = this.#child;
    limitDisk(pid, true, this.user);
    for (const child of childrenOf(pid)) {
      try {
        limitDisk(child, true, this.user);
      } catch (error) {
        if (childrenOf(pid).includes(child)) throw error;
      }
    }
  }

  async stop() {
    await this.crash();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

function childrenOf(pid) {
  const parentOf = (other) => {
    try {
      return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${other}/status`, "utf8"))[1]);
    } catch {
      return undefined;
    }
  };
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name) && parentOf(name) === pid);
}

/** What the file store has in place of a server. */
export function makeFolder() {
  const address = mkdtempSync(path.join(tmpdir(), "surefoot-files-"));
  return { address, stop: () => rmSync(address, { recursive: true, force: true, maxRetries: 3 }) };
}

export async function startPostgres() {
  const [initdb, command] = ["initdb", "postgres"].map((name) => program(name, "postgresql"));
  const folder = mkdtempSync(path.join(tmpdir(), "surefoot-postgres-"));
  // PostgreSQL refuses to run as root.
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const setup = ["-D", folder, "-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
  execFileSync(initdb, setup, { ...user, cwd: folder, stdio: "pipe" });
  const port = await freePort();
  const args = ["-D", folder, "-h", "127.0.0.1", "-p", String(port), "-k", ""];
  const address = { host: "127.0.0.1", port, user: "test", database: "postgres" };
  return new Server({ command, args, folder, user, address, crashSignal: "SIGQUIT" }).start();
}

export async function startRedis({ durable = true } = {}) {
  const command = program("redis-server", "redis-server");
  const folder = mkdtempSync(path.join(tmpdir(), "surefoot-redis-"));
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--dir", folder, "--save", ""];
  if (durable) args.push("--appendonly", "yes", "--appendfsync", "always");
  return new Server({ command, args, folder, address: { host: "127.0.0.1", port }, crashSignal: "SIGKILL" }).start();
}

/** Watches the Redis server at `master`, under the name "main". */
export async function startSentinel(master) {
  const command = program("redis-server", "redis-server");
  const folder = mkdtempSync(path.join(tmpdir(), "surefoot-sentinel-"));
  const address = { host: "127.0.0.1", port: await freePort() };
  const settings = `bind 127.0.0.1\nport ${address.port}\nsentinel monitor main ${master.host} ${master.port} 1\n`;
  writeFileSync(path.join(folder, "sentinel.conf"), settings);
  return new Server({
    command,
    args: ["sentinel.conf", "--sentinel"],
    folder,
    address,
    crashSignal: "SIGKILL",
  }).start();
}
