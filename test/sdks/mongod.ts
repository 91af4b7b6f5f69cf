import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A real `mongod` on a socket in a temporary folder. Its path comes from `MONGOD`, or else from the PATH. */
export async function startMongod() {
  const folder = mkdtempSync(join(tmpdir(), "surefoot-mongo-"));
  const socket = join(folder, "mongo.sock");
  const options = ["--dbpath", folder, "--bind_ip", socket, "--unixSocketPrefix", folder];
  const child = spawn(process.env.MONGOD ?? "mongod", options, { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "close");
  let log = "";
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (text) => (log = log.slice(-4000) + text).includes("Waiting for connections") && resolve());
    exited.then(
      () => reject(new Error(`mongod did not start:\n${log}`)),
      (cause) => reject(new Error("mongod is not on the PATH. Install it, or set MONGOD to its path.", { cause })),
    );
  });
  return {
    url: `mongodb://${encodeURIComponent(socket)}/test`,
    async stop() {
      child.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
