import assert from "node:assert/strict";
import { STORES } from "../../eslint-plugin/src/catalog/stores.ts";
import { compiler } from "../rules/compile.ts";
import { assertHolds, assertNoFix, fixed } from "../rules/samples.ts";
import { assertCovers, isInstalled } from "./coverage.ts";
import { client, command, job } from "./samples.ts";

// Each SDK whose calls take no key that a fix may write, so that `guardEffect` wraps them.

const RULE = "require-idempotency-key";
const MAIL = `{ from: "a", to: id, subject: "s", text: "t" }`;
const MAILGUN = [
  `import Mailgun from "mailgun.js"; const client = new Mailgun(FormData).client({ username: "api", key: "k" });`,
  `await client.messages.create("d", ${MAIL});`,
];
const LINEAR = client("LinearClient", "@linear/sdk");
const POST = `("https://a.test/tickets", { json: { id } });`;

const EFFECTS = {
  Slack: [
    client("WebClient", "@slack/web-api"),
    `return (await client.chat.postMessage({ channel: id, text: "t" })).ts;`,
  ],
  Telegram: [client("Bot", "grammy"), `return (await client.api.sendMessage(id, "t")).message_id;`],
  Discord: [client("WebhookClient", "discord.js"), `await client.send(id);`],
  Nodemailer: [
    `import nodemailer from "nodemailer";`,
    `const { messageId } = await nodemailer.createTransport({}).sendMail(${MAIL}); return messageId;`,
  ],
  SendGrid: [`import mail from "@sendgrid/mail";`, `const [sent] = await mail.send(${MAIL}); return sent.statusCode;`],
  Postmark: [client("ServerClient", "postmark"), `await client.sendEmailBatch([{ From: "a", To: id, Subject: "s" }]);`],
  Mailgun: MAILGUN,
  SES: command("SESv2", "SendEmail", `{ Destination: { ToAddresses: [id] }, Content: {} }`),
  SNS: command("SNS", "Publish", `{ Message: id }`),
  SQS: command("SQS", "SendMessage", `{ QueueUrl: "q", MessageBody: id }`),
  Bull: [`import Queue from "bull"; const queue = new Queue("q");`, `await queue.add({ id });`],
  Twilio: [
    `import twilio from "twilio";`,
    `const { sid } = await twilio().messages.create({ to: id, body: "t" }); return sid;`,
  ],
  X: [client("TwitterApi", "twitter-api-v2"), `await client.readWrite.v2.reply("t", id);`],
  Gmail: [
    `import { gmail } from "@googleapis/gmail";`,
    `const { data } = await gmail("v1").users.messages.send({ userId: "me", requestBody: { raw: id } }); return data.id;`,
  ],
  "Google Calendar": [
    `import { calendar } from "@googleapis/calendar";`,
    `const made = await calendar("v3").events.insert({ calendarId: id, requestBody: { summary: "s" } }); return made.data.id;`,
  ],
  Octokit: [client("Octokit", "@octokit/rest"), `await client.issues.create({ owner: "o", repo: id, title: "t" });`],
  Linear: [LINEAR, `const { success } = await client.createIssue({ teamId: id }); return success;`],
  Notion: [client("Client", "@notionhq/client"), `await client.pages.create({ parent: { page_id: id } });`],
  Jira: [
    client("Version3Client", "jira.js"),
    `await client.issueComments.addComment({ issueIdOrKey: id, comment: "t" });`,
  ],
  "Azure DevOps": [
    client("IWorkItemTrackingApi", "azure-devops-node-api/WorkItemTrackingApi.js"),
    `await client.createWorkItem({}, [{ op: "add", value: id }], "p", "Bug");`,
  ],
  "Mercado Pago": [client("Payment", "mercadopago"), `await client.create({ body: { token: id } });`],
  viem: [
    client("WalletClient", "viem"),
    'return await client.sendTransaction({ account: "0x1", chain: null, to: `0x${id}` });',
  ],
  "pg-boss": [`import PgBoss from "pg-boss";`, `await new PgBoss("u").send("next", { id });`],
  "Graphile Worker": [`import { addJobAdhoc } from "graphile-worker";`, `await addJobAdhoc({}, "next", { id });`],
  "a Cloudflare agent": [client("Agent", "agents"), `await client.schedule(60, "destroy", { id });`],
  "a Worker's queue": [client("Queue", "@cloudflare/workers-types"), `await client.send(id);`],
  "a Worker's email": [client("SendEmail", "@cloudflare/workers-types"), `await client.send(${MAIL});`],
  fetch: [``, `const made = await fetch("https://a.test/tickets", { method: "POST", body: id }); return made.json();`],
  axios: [`import axios from "axios";`, `await axios.post("https://a.test/tickets", { id });`],
  got: [`import got from "got";`, `await got.post${POST}`],
  ky: [`import ky from "ky";`, `await ky.post${POST}`],
  "openapi-fetch": [
    `import createClient from "openapi-fetch";
    const client = createClient<{ "/tickets": { post: { requestBody: { content: { "application/json": { id: string } } }; responses: { 204: { content?: never } } } } }>();`,
    `await client.POST("/tickets", { body: { id } });`,
  ],
};

describe("a guard, with the real SDK types", () => {
  const programs = compiler(import.meta.dirname);
  const guarded = (sample) => fixed(job(...sample), { rule: RULE, preset: "strict" }).text;

  for (const [name, sample] of Object.entries(EFFECTS)) {
    it(name, () => {
      const text = guarded(sample);
      assertHolds(text, "guardEffect(");
      programs.add(text);
    });
  }

  it("takes no error of Mailgun's for a refusal, as a broken connection looks like one", () => {
    assert.doesNotMatch(guarded(MAILGUN), /isRefusal/);
    const retried = job(
      MAILGUN[0],
      `for (let tries = 0; tries < 3; tries++) { try { return ${MAILGUN[1]} } catch {} }`,
    );
    assert.doesNotMatch(fixed(retried, { rule: "no-unsafe-retry" }).text, /isRefusal/);
  });

  it("is not offered in a loop that only a success ends", () =>
    assertNoFix("no-unsafe-retry", job(MAILGUN[0], `while (true) { try { return ${MAILGUN[1]} } catch {} }`)));

  it("is not offered where the code uses a getter of Linear's result", () =>
    assertNoFix(
      RULE,
      job(LINEAR, `const { issue } = await client.createIssue({ teamId: id }); return (await issue)?.url;`),
      "strict",
    ));

  it("has a sample for each installed SDK that sends or creates, and takes no key from a fix", () =>
    assertCovers(
      Object.values(EFFECTS).map((sample) => job(...sample)),
      ({ does, http }, sdk) => {
        const isKeyed = sdk.calls?.some(
          ({ key }) => key?.put !== null && (key?.namesWork || (key && key.wanted !== "never")),
        );
        const isOwnStore = sdk.packages.includes("fs") || (STORES.includes(sdk) && !sdk.isEditedByPeople);
        return (
          isInstalled(sdk) &&
          !isKeyed &&
          !isOwnStore &&
          (does === "send" || does === "create" || http?.body.length > 0) &&
          "guard"
        );
      },
    ));

  it("compiles under strict", () => programs.assertAllCompile());
});
