// A server on stdio, whose refunds are lines in a file. While a file "dies" lies beside that, it is killed after its next one.
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
import { fileStore } from "../../../runtime/src/file.ts";
import { configure, guardStep, guardTools } from "../../../runtime/src/index.ts";
import { about, GENERATIONS, text } from "./mcp.ts";

const [generation, folder] = process.argv.slice(2);
const [ledger, dies] = ["ledger", "dies"].map((name) => path.join(folder, name));
const { McpServer, serveStdio } = GENERATIONS[generation];
configure({ store: fileStore(path.join(folder, "guards")) });

function refund() {
  appendFileSync(ledger, "-");
  if (existsSync(dies)) {
    rmSync(dies);
    process.kill(process.pid, "SIGKILL");
  }
  return { id: readFileSync(ledger).length };
}

serveStdio(() => {
  const server = guardTools(new McpServer(about));
  server.registerTool("refund", { inputSchema: z.object({ orderId: z.string() }) }, async (params) =>
    text(await guardStep({ action: "refund", params }, refund)),
  );
  return server;
});
