// The one key fix that is graded safe, against the real Resend client.
import assert from "node:assert/strict";
import { stages } from "../repaired/stages.ts";

/** Resend answers a known key with its first result, and refuses it with another body. */
const MAIL = `import { Resend } from "resend";
export const sent = new Map<unknown, string>();
globalThis.fetch = (async (url: string, { headers, body }: any) => {
  if (url.endsWith("/cancel")) return sent.clear(), Response.json({ id: "1" });
  const key = new Headers(headers).get("idempotency-key") ?? Symbol();
  if ((known.get(key) ?? body) !== body) return Response.json({ name: "invalid_idempotent_request" }, { status: 409 });
  if (!known.has(key)) sent.set(key, body);
  known.set(key, body);
  return Response.json({ id: "1" });
}) as never;
export const known = new Map<unknown, string>();
export const resend = new Resend("re_test");
`;

const HELPERS = `let turn = 0;
export const acknowledged = async () => ({ ok: ++turn % 3 === 0 });
export const twice = (work) => async (job) => { await work(job); await work(job); };
export async function retryUntilSeen(send) { do await send(); while (!(await acknowledged()).ok); }
export const fill = (lines) => void lines.push(String(turn++));
`;

const mail = (text = "job.data.text") =>
  `resend.emails.send({ from: "a@b.test", to: job.data.to, subject: "s", text: ${text} })`;
const send = (text?) => `{ const { error } = await ${mail(text)}; if (error) throw new Error(error.name); }`;
const FAILS_ONCE = `if (job.attemptsMade === 0) throw new Error("later work failed");`;

/** Runs each body as a job that is tried twice at most, and gives its number of mails, or "failed". */
async function mailsOf(bodies, wrap = (work) => work) {
  const workers = Object.entries(bodies).map(
    ([name, body]) =>
      `export const ${name} = new Worker("${name}", ${wrap(`async (job) => {\n  ${body}\n}`)}, OPTIONS);`,
  );
  const jobs = `import { Worker } from "bullmq";
import { acknowledged, fill, retryUntilSeen, twice } from "./helpers.js";
import { resend } from "./mail.ts";
const OPTIONS = { autorun: false, connection: { path: "no-server.sock", lazyConnect: true } };
async function welcome(job: any) ${send()}
${workers.join("\n")}
`;
  return stages(
    { "jobs.ts": jobs, "mail.ts": MAIL, "helpers.js": HELPERS },
    `import * as jobs from "../jobs.ts";
    import { known, sent } from "../mail.ts";
    const counts = {};
    for (const [name, worker] of Object.entries(jobs)) {
      worker.on("error", () => {});
      sent.clear();
      known.clear();
      const job = { queueQualifiedName: name, id: "1", timestamp: 1, attemptsMade: 0, data: { to: "c@d.test", text: "hi", none: [], grades: "AB" } };
      job.self = job;
      const again = (error) => worker.processFn(Object.assign(job, { attemptsMade: 1, failedReason: error.message }));
      counts[name] = await worker.processFn(job).catch(again).then(() => sent.size, () => "failed");
    }
    report(counts);`,
  );
}

const each = (bodies, count) => Object.fromEntries(Object.keys(bodies).map((name) => [name, count]));

describe("a mail in a job, before and after the fix", () => {
  it("is sent once, with no member read that the job may lack", async () => {
    const bodies = {
      plain: `${send()} ${FAILS_ONCE}`,
      inBranch: `if (job.name === "team") console.log(job.data.team.id); ${send()} ${FAILS_ONCE}`,
      inLoop: `${send()} for (const one of job.data.none) console.log(one, job.data.campaign.id); ${FAILS_ONCE}`,
      inTry: `${send()} try { console.log(job.data.meta.userId); } catch {} ${FAILS_ONCE}`,
      inOptionalCall: `${send()} job.data.audit?.log(job.data.audit.userId); ${FAILS_ONCE}`,
    };
    const { written, safe } = await mailsOf(bodies);
    assert.deepEqual(written.result, each(bodies, 2));
    assert.deepEqual(safe.result, each(bodies, 1));
  });

  it("gets a key that holds neither the job nor what may not be there, with --unsafe", async () => {
    const bodies = {
      byHelper: `await welcome(job); ${FAILS_ONCE}`,
      inCallback: `${send("job.data.none.map((one: string) => one + job.data.style.suffix).join()")} ${FAILS_ONCE}`,
    };
    const { written, safe, unsafe } = await mailsOf(bodies);
    assert.deepEqual([written.result, safe.result], [each(bodies, 2), each(bodies, 2)]);
    assert.deepEqual(unsafe.result, each(bodies, 1));
  });

  it("is sent as often as a loop wants it, also where the loop looks like a retry", async () => {
    const bodies = {
      untilOk: `for (const delay of [1, 2, 3]) { ${send()} const answer = await acknowledged(); if (answer.ok) return; }`,
      continued: `for (let attempt = 0; attempt < 3; attempt++) { ${send()} if (!(await acknowledged()).ok) continue; return; }`,
      byHelper: `await retryUntilSeen(async () => ${send()});`,
      overText: `for (const grade of job.data.grades + "C") ${send("grade")}`,
    };
    const { written, safe, unsafe } = await mailsOf(bodies);
    for (const stage of [written, safe, unsafe]) assert.deepEqual(stage.result, each(bodies, 3));
  });

  it("is left alone where a retry sends another body, or follows an undo", async () => {
    const bodies = {
      lastError: `${send("job.data.text + job.failedReason")} ${FAILS_ONCE}`,
      filled: `const lines: string[] = []; fill(lines); ${send("lines.join()")} ${FAILS_ONCE}`,
      environment: `process.env.TRY = String(job.attemptsMade); ${send("process.env.TRY")} ${FAILS_ONCE}`,
      undone: `${send()} try { ${FAILS_ONCE} } catch (cause) { const { error } = await resend.emails.cancel("1"); throw error ?? cause; }`,
    };
    const { written, safe } = await mailsOf(bodies);
    assert.deepEqual(written.result, { ...each(bodies, 2), undone: 1 });
    assert.deepEqual(safe.result, written.result);
    assert.doesNotMatch(safe.text, /intentKey/);
  });

  it("is left alone where a wrapper may run the handler twice", async () => {
    const { written, safe } = await mailsOf({ wrapped: send() }, (work) => `twice(${work})`);
    assert.deepEqual([written.result, safe.result], [{ wrapped: 2 }, { wrapped: 2 }]);
  });
});
