import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import type { Wire } from "surefoot-runtime/testing";
import { serve } from "../../test/http.ts";
import type { Sample } from "../../test/sample.ts";

type Noted = { followUps: string[] };

const YESTERDAY = { lastTicket: 2, followUps: ["Refund has not arrived", "Wrong size delivered"] };
const NEW_TICKET = { id: 3, subject: "Charged twice" };

/** Runs a job as cron does, and returns what it printed. If `midway` throws, the job is killed in mid-write. */
async function runJob(script: URL, midway = () => {}): Promise<string> {
  const execArgv = ["--import", new URL("slow-disk.mjs", import.meta.url).href];
  const job = fork(script, { cwd: new URL(".", script), execArgv, silent: true });
  let crash: unknown;
  job.on("message", () => {
    try {
      midway();
      job.send("go on");
    } catch (error) {
      crash = error;
      job.kill("SIGKILL");
    }
  });
  const [[code], output = "", errors = ""] = await Promise.all([
    once(job, "close"),
    job.stdout ? text(job.stdout) : "",
    job.stderr ? text(job.stderr) : "",
  ]);
  if (code !== 0) throw crash ?? new Error(/^\w*Error.*/m.exec(errors)?.[0] ?? errors);
  return output;
}

export const sample: Sample<Noted, string> = {
  title: "A job dies while it writes its state file",

  async start(source, defer) {
    const api = await serve(defer, ({ route }) =>
      route === "GET /tickets" ? [200, [NEW_TICKET]] : [200, { choices: [{ message: { content: "yes" } }] }],
    );
    Object.assign(process.env, { HELPDESK_URL: api, OPENAI_BASE_URL: api, OPENAI_API_KEY: "sample" });
    const [folder, file] = [new URL("state/", source), new URL("state/follow-ups.json", source)];
    let wire: Wire;
    return {
      world: {
        async reset(newWire) {
          wire = newWire;
          await rm(folder, { recursive: true, force: true });
          await mkdir(folder);
          await writeFile(file, JSON.stringify(YESTERDAY));
        },
        async snapshot() {
          const content = await readFile(file, "utf8");
          try {
            return { followUps: JSON.parse(content).followUps };
          } catch {
            return { followUps: ["(half a file)"] };
          }
        },
        expected: ({ followUps }, subject) => ({ followUps: [...followUps, subject] }),
      },
      input: NEW_TICKET.subject,
      // A whole job is one write on the wire, so only a crash can strike inside it.
      faults: ["crash"],
      async tool(subject) {
        await wire.write("follow-ups.json", (midway) => runJob(new URL("collect.mjs", source), midway));
        const digest = await runJob(new URL("digest.mjs", source));
        if (!digest.includes(subject)) return { ok: false, digest };
        return { ok: true, digest };
      },
    };
  },
};
