import { itReportsInStrictOnly } from "../samples.ts";
import { itTellsApart } from "./twins.ts";

describe("no-swallowed-failure, in whole programs", () =>
  itTellsApart("no-swallowed-failure", {
    "a promise's catch that gives a sentence": [
      `
      import { DynamicStructuredTool } from "@langchain/core/tools";
      import axios from "axios";
      export const closeTicket = new DynamicStructuredTool({
        name: "close_ticket",
        schema,
        func: ({ id }) =>
          axios
            .put("https://desk.example/tickets/" + id, { status: "closed" })
            .then(({ data }) => JSON.stringify(data))
            .catch((error) => "Could not close it: " + error.message), // <- caught
      });`,
      ['.catch((error) => "Could not close it: " + error.message)', ""],
    ],
    "a helper that hides the error from a tool which says that it worked": [
      `
      import { tool } from "ai";
      import { Pool } from "pg";
      const pool = new Pool();
      async function store(id: string, address: string) {
        try {
          await pool.query("INSERT INTO addresses (id, address) VALUES ($1, $2)", [id, address]);
        } catch (error) { // <- silenced
          console.error("store failed", error);
        }
      }
      export const addAddress = tool({
        inputSchema,
        execute: async ({ id, address }) => {
          await store(id, address);
          return { ok: true, id, address };
        },
      });`,
      ['console.error("store failed", error);', 'console.error("store failed", error); throw error;'],
    ],
    "a wrapper that turns every error into text": [
      `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { Octokit } from "octokit";
      const server = new McpServer({ name: "n", version: "1" }), github = new Octokit();
      const safely = (run) => async (input) => {
        try {
          return await run(input);
        } catch (error) {
          return { content: [{ type: "text", text: "Error: " + error.message }] }; // <- caught
        }
      };
      server.tool("close_issue", shape, safely(async ({ owner, repo, issue_number }) => {
        const { data } = await github.rest.issues.update({ owner, repo, issue_number, state: "closed" });
        return { content: [{ type: "text", text: JSON.stringify({ state: data.state }) }] };
      }));`,
      ["error.message }] }", "error.message }], isError: true }"],
    ],
    "a hand-written loop that gives Claude an unflagged error": [
      `
      import Anthropic from "@anthropic-ai/sdk";
      import { Pool } from "pg";
      const claude = new Anthropic(), pool = new Pool();
      export async function turn(messages) {
        const reply = await claude.messages.create({ model: "m", max_tokens: 9, tools, messages });
        const results = [];
        for (const block of reply.content) {
          if (block.type !== "tool_use") continue;
          try {
            const { rows } = await pool.query("DELETE FROM notes WHERE id = $1 RETURNING id", [block.input.id]);
            results.push({ type: "tool_result", tool_use_id: block.id, content: JSON.stringify(rows) });
          } catch (error) {
            results.push({ type: "tool_result", tool_use_id: block.id, content: String(error) }); // <- caught
          }
        }
        return results;
      }`,
      ["String(error) }", "String(error), is_error: true }"],
    ],
    "a helper's false that a tool does not read": [
      `
      import { tool } from "ai";
      async function post(channel: string, text: string): Promise<boolean> {
        const response = await fetch("https://chat.example/rooms/" + channel + "/messages", { method: "POST", body: text }); // <- status
        return response.ok;
      }
      export const sendUpdate = tool({
        inputSchema,
        execute: async ({ channel, text }) => {
          await post(channel, text);
          return { sent: true, channel };
        },
      });`,
      ["await post(", "const sent = await post(", "sent: true", "sent"],
    ],
    "a NestJS processor that logs and ends": [
      `
      import { Processor, WorkerHost } from "@nestjs/bullmq";
      import { Logger } from "@nestjs/common";
      import { Job } from "bullmq";
      import { PrismaClient } from "@prisma/client";
      @Processor("sync")
      export class Sync extends WorkerHost {
        private readonly logger = new Logger("sync");
        constructor(private readonly prisma: PrismaClient) { super(); }
        async process(job: Job) {
          try {
            await this.prisma.contact.update({ where: { id: job.data.id }, data: job.data.fields });
          } catch (error) { // <- silenced
            this.logger.error("sync failed", error);
          }
        }
      }`,
      ['"sync failed", error);', '"sync failed", error); throw error;'],
    ],
    "an answer that is kept in a variable": [
      `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { unlink } from "node:fs/promises";
      new McpServer({ name: "n", version: "1" }).registerTool("delete_file", { inputSchema }, async ({ path }) => {
        let text;
        try {
          await unlink(path);
          text = JSON.stringify({ deleted: path });
        } catch (error) {
          text = "Failed to delete: " + error.message;
        }
        return { content: [{ type: "text", text }] }; // <- caught
      });`,
      [
        "let text;",
        "let text, isError = false;",
        'text = "Failed',
        'isError = true; text = "Failed',
        "text }] }",
        "text }], isError }",
      ],
    ],
    "a catch in a job that marks nothing and answers with a status": [
      `
      import { Inngest } from "inngest";
      import { WebClient } from "@slack/web-api";
      const inngest = new Inngest({ id: "a" }), slack = new WebClient("t");
      export const page = inngest.createFunction({ id: "page" }, { event: "alert" }, async ({ event, step }) => {
        await step.run("post", async () => {
          try {
            await slack.chat.postMessage({ channel: "ops", text: event.data.text });
          } catch {} // <- silenced
        });
      });`,
      ["catch {}", 'catch (cause) { throw new Error("not posted", { cause }); }'],
    ],
  }));

describe("require-structured-result, in whole programs", () =>
  itTellsApart("require-structured-result", {
    "a class of LangChain's": [
      `
      import { StructuredTool } from "@langchain/core/tools";
      import type { Pool } from "pg";
      export class Unsubscribe extends StructuredTool {
        name = "unsubscribe";
        constructor(private pool: Pool) { super(); }
        async _call({ email }) {
          await this.pool.query("DELETE FROM subscribers WHERE email = $1", [email]);
          return "OK"; // <- prose
        }
      }`,
      ["await this", "const { rowCount } = await this", '"OK"', "JSON.stringify({ ok: true, removed: rowCount })"],
    ],
    "a promise chain": [
      `
      import { tool } from "@openai/agents";
      import { PrismaClient } from "@prisma/client";
      const prisma = new PrismaClient();
      export const archive = tool({
        name: "archive_project",
        parameters,
        execute: ({ id }) => prisma.project.updateMany({ where: { id }, data: { archived: true } }).then(() => "Archived!"), // <- prose
      });`,
      ['() => "Archived!"', "({ count }) => ({ ok: count > 0, delta: { archived: { to: true } } })"],
    ],
  }));

describe("require-structured-result, after a change that is only inferred", () =>
  itReportsInStrictOnly("require-structured-result", {
    "an adapter that reads what it can be seen to, and writes out of sight": `
      import { tool } from "ai";
      import { readFile } from "node:fs/promises";
      import budget from "some-budget-api";
      const adapter = {
        async deleteTag(id) { await budget.open(await readFile("id.txt")); await budget.erase(id); },
      };
      export const deleteTag = tool({
        inputSchema,
        execute: async ({ id }) => {
          await adapter.deleteTag(id);
          return { success: true }; // <- bare
        },
      });`,
  }));

describe("require-atomic-handoff, in whole programs", () =>
  itTellsApart("require-atomic-handoff", {
    "a class with its path in a field": [
      `
      const fs = require("fs");
      const os = require("os");
      module.exports = class Blackboard {
        #file = os.homedir() + "/.swarm/blackboard.json";
        load() { return Board.parse(JSON.parse(fs.readFileSync(this.#file, "utf8"))); }
        save(board) {
          const text = JSON.stringify(board, null, 2) + "\\n";
          fs.writeFileSync(this.#file, text); // <- inPlace
        }
      };`,
      [
        "fs.writeFileSync(this.#file, text);",
        'const next = this.#file + "." + process.pid; fs.writeFileSync(next, text); fs.renameSync(next, this.#file);',
      ],
    ],
    "a result that a worker leaves for its parent": [
      `
      import { writeFile, rename } from "node:fs/promises";
      import { join } from "node:path";
      import { generateObject } from "ai";
      // The orchestrator polls this folder and starts the writer once the findings appear.
      export async function research(runDir: string, topic: string) {
        const { object } = await generateObject({ model, schema, prompt: topic });
        await writeFile(join(runDir, "findings.json"), JSON.stringify(object)); // <- inPlace
      }`,
      [
        'await writeFile(join(runDir, "findings.json"), JSON.stringify(object));',
        'const draft = join(runDir, crypto.randomUUID()); await writeFile(draft, JSON.stringify(object)); await rename(draft, join(runDir, "findings.json"));',
      ],
    ],
  }));

describe("require-validated-handoff, in whole programs", () =>
  itTellsApart("require-validated-handoff", {
    "a promise's catch that starts afresh": [
      `
      import { readFile } from "node:fs/promises";
      export const loadLedger = () =>
        readFile("state/ledger.json", "utf8")
          .then((text) => Ledger.parse(JSON.parse(text))) // <- emptied
          .catch(() => ({ entries: [] }));`,
      ["() => ({ entries: [] })", '(error) => { if (error.code === "ENOENT") return { entries: [] }; throw error; }'],
    ],
    "lines of a queue": [
      `
      import fs from "node:fs";
      export function pending() {
        const lines = fs.readFileSync("inbox/tasks.jsonl", "utf8").split("\\n").filter(Boolean);
        return lines.map((line) => JSON.parse(line) as Task); // <- trusted
      }`,
      ["JSON.parse(line) as Task", "v.parse(Task, JSON.parse(line))"],
    ],
    "a promisified child": [
      `
      import { execFile } from "node:child_process";
      import { promisify } from "node:util";
      const run = promisify(execFile);
      export async function delegate(task: string) {
        const { stdout } = await run("claude", ["-p", task, "--output-format", "json"]);
        const verdict: Verdict = JSON.parse(stdout); // <- trusted
        return verdict.result.files;
      }`,
      ["JSON.parse(stdout)", "Verdict.parse(JSON.parse(stdout))"],
    ],
    "chunks that are gathered as text in a list": [
      `
      import { spawn } from "node:child_process";
      export function askWorker(): Promise<unknown> {
        const parts: string[] = [];
        const { stdout } = spawn("node", ["worker.js"]);
        stdout.on("data", (bytes) => parts.push(bytes.toString("utf8"))); // <- split
        return new Promise((resolve) => stdout.on("end", () => resolve(Reply.parse(JSON.parse(parts.join(""))))));
      }`,
      ['stdout.on("data"', 'stdout.setEncoding("utf8");\nstdout.on("data"'],
      ['bytes.toString("utf8")', "bytes", 'parts.join("")', "Buffer.concat(parts).toString()"],
    ],
    "a decoder that is not told that more will come": [
      `
      import { spawn } from "node:child_process";
      export async function runAgent(prompt: string) {
        const child = spawn("codex", ["exec", prompt]);
        const decoder = new TextDecoder();
        let text = "";
        for await (const bytes of child.stdout) text += decoder.decode(bytes); // <- split
        return Reply.parse(JSON.parse(text));
      }`,
      ["decode(bytes)", "decode(bytes, { stream: true })"],
    ],
    "the text of a sub-agent, gathered in a field": [
      `
      import { spawn } from "node:child_process";
      export class Subagent {
        private buffer = "";
        start(onMessage: (message: unknown) => void) {
          spawn("node", ["agent.js"]).stdout.on("data", (bytes: Buffer) => {
            this.buffer += bytes.toString(); // <- split
            const lines = this.buffer.split("\\n");
            this.buffer = lines.pop() ?? "";
            for (const line of lines) onMessage(Message.parse(JSON.parse(line)));
          });
        }
      }`,
      [".stdout.on(", '.stdout.setEncoding("utf8").on('],
    ],
  }));
