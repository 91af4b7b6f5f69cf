import assert from "node:assert/strict";
import { analyse } from "../../eslint-plugin/src/analysis/facts.ts";
import { operationOf } from "../../eslint-plugin/src/analysis/operations/operation.ts";
import { indexOf } from "../../eslint-plugin/src/analysis/syntax/file-index.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";
import { createProject } from "../../eslint-plugin/src/project/project.ts";
import { inJob, inTool } from "./effects.ts";
import { assertNoFix, findings } from "./samples.ts";

// What the catalog says of single calls. In each table, `c` is a client of the package that heads the rows.

/** `package` has a default export that makes the client, and `package Name` a named one. Other heads are code. */
function headOf(source) {
  if (!/^[\w@][\w@/.:-]*( \w+)?$/.test(source)) return source;
  const [from, name] = source.split(" ");
  return `import ${name ? `{ ${name} }` : "Client"} from "${from}"; const c = new ${name ?? "Client"}();`;
}

function eachRow(table, test) {
  for (const [source, rows] of Object.entries(table))
    for (const [call, expected] of Array.isArray(rows) ? rows.map((one) => [one]) : Object.entries(rows))
      it(`${/"(.*?)"/.exec(source)?.[1] ?? source} ${call}`, () => test(headOf(source), call, expected));
}

const aws = (service, name) => `import { ${name}Command } from "@aws-sdk/client-${service}";`;
const GRAPH = "@microsoft/microsoft-graph-client Client";
const LINE = `import { messagingApi } from "@line/bot-sdk"; const c = new messagingApi.MessagingApiClient();`;
const FCM = `import { getMessaging } from "firebase-admin/messaging"; const c = getMessaging();`;
const LEMON = `import * as c from "@lemonsqueezy/lemonsqueezy.js";`;
const DENO_KV = "const c = await Deno.openKv();";
const BUN = `import { sql, redis, s3 } from "bun";`;

describe("the catalog knows what a call does", () => {
  /** Such as "create money repeatable". */
  function told(head, call) {
    const { file } = parseSource("/nowhere/main.ts", `${head} async function run(id, env) { await ${call}; }`);
    const operations = analyse(file, createProject().viewFrom(file)).answer((frame) =>
      indexOf(file).calls.flatMap((node) => operationOf({ node, frame }) ?? []),
    );
    const words = ({ does, known: { spec } }) =>
      [does, spec.consequence, spec.duplicatesHarm && "harms", spec.isRepeatable && "repeatable"].filter(Boolean);
    return operations.flatMap(words).join(" ");
  }

  const [MONEY, ONCE, MESSAGE, HARMS] = ["create money", "create money repeatable", "send message", "create harms"];
  eachRow(
    {
      stripe: {
        "c.invoices.addLines(id, {})": MONEY,
        "c.invoices.sendInvoice(id)": MESSAGE,
        "c.paymentIntents.capture(id)": "update money repeatable",
        "c.paymentIntents.incrementAuthorization(id, {})": "update money repeatable",
      },
      "@adyen/api-library PaymentAPI": {
        "c.TransfersApi.transferFunds({})": MONEY,
        "c.ModificationsApi.refund({})": MONEY,
        "c.ModificationsApi.refundOrCancelPayment(id, {})": ONCE,
      },
      "@paypal/paypal-server-sdk OrdersController": { "c.captureOrder({ id })": ONCE },
      "mercadopago Preference": { "c.create({})": ONCE },
      "mercadopago Customer": { "c.create({})": "create" },
      "square SquareClient": { "c.bookings.create({})": HARMS, "c.customers.create({})": "create" },
      "xero-node XeroClient": {
        "c.accountingApi.createInvoices(id, {})": HARMS,
        "c.accountingApi.createPayments(id, {})": MONEY,
      },
      "@mollie/api-client": { "c.paymentRefunds.create({})": MONEY, "c.customers.update(id, {})": "update" },
      "braintree BraintreeGateway": { "c.transaction.sale({})": MONEY, "c.transaction.void(id)": ONCE },
      razorpay: { "c.orders.create({})": ONCE, "c.payments.refund(id, {})": MONEY },
      "@paddle/paddle-node-sdk Paddle": { "c.adjustments.create({})": MONEY, "c.transactions.create({})": "create" },
      [LEMON]: { "c.issueOrderRefund(id, 1)": MONEY, "c.createCheckout(id, id)": "create repeatable" },
      "ccxt binance": {
        "c.createMarketBuyOrder(id, 1)": MONEY,
        "c.withdraw(id, 1, id)": MONEY,
        "c.fetchBalance()": "read",
      },
      "@alpacahq/alpaca-trade-api": {
        "c.trading.orders.market({})": MONEY,
        "c.closePosition(id)": "update money repeatable",
      },
      "viem createWalletClient": {
        [`c.writeContract({ functionName: "transfer" })`]: MONEY,
        [`c.writeContract({ functionName: "approve" })`]: ONCE,
        "c.sendRawTransaction({})": ONCE,
      },
      "ethers Contract": { "c.transfer(id, 1)": MONEY },
      [`import { transfer } from "@solana/spl-token";`]: { "transfer(id)": MONEY },

      "resend Resend": { "c.emails.receiving.forward({})": MESSAGE, "c.broadcasts.send(id)": `${MESSAGE} repeatable` },
      [aws("sns", "Publish")]: {
        "sns.send(new PublishCommand({ PhoneNumber: id }))": MESSAGE,
        "sns.send(new PublishCommand({ TopicArn: id }))": "send",
      },
      "discord.js CommandInteraction": { "c.reply(id)": `${MESSAGE} repeatable`, "c.followUp(id)": MESSAGE },
      "grammy Context": {
        "c.reply(id)": MESSAGE,
        "c.api.forwardMessage(id)": MESSAGE,
        "c.replyWithChatAction(id)": "",
      },
      "@getbrevo/brevo BrevoClient": { "c.transactionalSms.sendTransacSms({})": MESSAGE },
      "agentmail AgentMailClient": { "c.inboxes.drafts.send(id, id, {})": `${MESSAGE} repeatable` },
      [LINE]: { "c.pushMessage({})": MESSAGE, "c.replyMessage({})": `${MESSAGE} repeatable` },
      telnyx: { "c.calls.dial({})": MESSAGE },
      "@atproto/api AtpAgent": { "c.post({})": MESSAGE },
      [FCM]: { "c.send({})": MESSAGE },

      "octokit Octokit": {
        "c.rest.issues.create({})": HARMS,
        "c.rest.issues.createComment({})": "create message",
        "c.rest.pulls.create({})": "create",
        "c.rest.git.createRef({})": "create repeatable",
      },
      "@linear/sdk LinearClient": { "c.createIssue({})": HARMS, "c.createComment({})": "create message" },
      "@googleapis/calendar calendar": { "c.events.insert({})": HARMS },
      [GRAPH]: {
        "c.api(`/users/${id}/sendMail`).post({})": MESSAGE,
        "c.api(`/chats/${id}/messages`).post({})": MESSAGE,
        [`c.api("/me/messages").post({})`]: "create",
        [`c.api("/me/events").header("a", id).post({})`]: HARMS,
        [`c.api("/me/findMeetingTimes").post({})`]: "work",
        [`c.api("/me/events").top(1).get()`]: "read",
      },
      "@gitbeaker/rest Gitlab": {
        "c.Issues.create(id, id)": HARMS,
        "c.IssueNotes.create(id, 1, id)": MESSAGE,
        "c.Branches.create(id)": "create repeatable",
      },
      "@hubspot/api-client Client": {
        "c.crm.deals.basicApi.create({})": HARMS,
        "c.crm.contacts.basicApi.create({})": "create repeatable",
      },
      "jsforce Connection": { [`c.sobject("Case").create({})`]: HARMS, [`c.sobject("Account").update({})`]: "update" },
      "@shopify/admin-api-client createAdminApiClient": {
        "c.request(`mutation R { refundCreate(input: $input) { refund { id } } }`)": MONEY,
        "c.request(`mutation O { draftOrderCreate(input: $input) { draftOrder { id } } }`)": HARMS,
        "c.request(`mutation P { productUpdate(input: $input) { product { id } } }`)": "update",
        "c.request(`query { orders { id } }`)": "",
      },
      "intercom-client IntercomClient": { "c.conversations.reply({})": MESSAGE, "c.tickets.create({})": HARMS },
      airtable: { [`c.base(id)("Tasks").create([])`]: "create", [`c.base(id)("Tasks").destroy([id])`]: "delete" },
      "@clerk/backend createClerkClient": {
        "c.invitations.createInvitation({})": `${MESSAGE} repeatable`,
        "c.users.deleteUser(id)": "delete",
      },
      "@composio/core Composio": {
        [`c.tools.execute("GMAIL_SEND_EMAIL", {})`]: MESSAGE,
        [`c.tools.execute("GITHUB_CREATE_AN_ISSUE", {})`]: HARMS,
        "c.tools.execute(id, {})": "work",
      },

      "@google-cloud/pubsub PubSub": { "c.topic(id).publishMessage({})": "send" },
      [aws("lambda", "Invoke")]: {
        [`lambda.send(new InvokeCommand({ InvocationType: "Event" }))`]: "send",
        "lambda.send(new InvokeCommand({}))": "work",
      },
      "agents Agent": { [`c.scheduleEvery(60, "work")`]: "create repeatable" },
      "agents/workflows AgentWorkflow": { "c.waitForApproval(id)": "person" },
      "@hatchet-dev/typescript-sdk DurableContext": { "c.waitForEvent(id)": "person" },
      "@dbos-inc/dbos-sdk DBOS": { "DBOS.recv(id)": "person", "DBOS.sleep(1)": "wait" },
      "": {
        "ctx.mcpReq.requestSampling({})": "model",
        "runtime.useModel(id, {})": "model",
        "Deno.writeTextFile(id, id)": "replace file",
        "Deno.readTextFile(id)": "read file",
        "Bun.write(id, id)": "replace file",
        "Bun.file(id).json()": "read file",
        "Bun.sql`DELETE FROM orders WHERE id = ${id}`": "delete",
        "env.SESSIONS.put(id, id)": "replace",
        "env.CACHE.get(id)": "read",
        "env.ROOMS.get(id)": "",
        "env.UPLOADS_BUCKET.put(id, id)": "replace file",
        [`env.DB.prepare("INSERT INTO orders (id) VALUES (?)").bind(id).run()`]: "create",
        "env.JOBS.send({ id })": "send",
        "env.EMAIL_QUEUE.send({ id })": "send",
        "env.SEND_EMAIL.send({ id })": MESSAGE,
        "env.socket.send(id)": "",
      },
      [`import { env as c } from "cloudflare:workers";`]: { "c.JOBS.sendBatch([])": "send" },
      "hono Context": { "c.env.SESSIONS.put(id, id)": "replace" },
      "declare const c: { jobs: Queue<string>; mail: SendEmail };": {
        "c.jobs.send(id)": "send",
        "c.mail.send(id)": MESSAGE,
      },
      "cloudflare:workers DurableObject": {
        "c.ctx.storage.put(id, 1)": "replace",
        [`c.ctx.storage.sql.exec("UPDATE orders SET paid = 1 WHERE id = ?", id)`]: "update",
      },
      [DENO_KV]: {
        "c.get([id])": "read",
        "c.set([id], 1)": "replace",
        "c.atomic().set([id], 1).commit()": "update",
        "c.enqueue(id)": "send",
      },
      [BUN]: {
        "sql`INSERT INTO orders (id) VALUES (${id})`": "create",
        "redis.set(id, id)": "replace",
        "s3.write(id, id)": "replace file",
        "s3.file(id).text()": "read file",
      },
      "@prisma/client PrismaClient": { "c.order.createManyAndReturn({ data: [] })": "create" },
      "@mikro-orm/core EntityManager": {
        "c.nativeUpdate(Order, { id }, {})": "update",
        "c.flush()": "update",
        "c.create(Order, {})": "",
      },
      [`import { put } from "@vercel/blob";`]: { "put(id, id, {})": "replace file" },
    },
    (head, call, expected) => assert.equal(told(head, call), expected),
  );
});

describe("the catalog knows where a key goes", () =>
  eachRow(
    {
      "@mollie/api-client": { "c.payments.create({ id, $ })": "idempotencyKey: id" },
      "braintree BraintreeGateway": {
        "c.transaction.sale({ id, $ })": "apiRequestKey: id",
        "c.transaction.refund(id, { amount: cents, $ })": "apiRequestKey: id",
      },
      "ccxt binance": {
        "c.createOrder(id, id, id, cents, undefined, { $ })": "clientOrderId: id",
        "c.createMarketOrder(id, id, cents, undefined, { $ })": "clientOrderId: id",
        "c.createLimitBuyOrder(id, cents, cents, { $ })": "clientOrderId: id",
        "c.createMarketSellOrder(id, cents, { $ })": "newClientOrderId: id",
      },
      "@alpacahq/alpaca-trade-api": {
        "c.createOrder({ id, $ })": "client_order_id: id",
        "c.trading.orders.limit({ id, $ })": "clientOrderId: id",
      },
      "resend Resend": {
        "c.emails.receiving.forward({ to: id }, { $ })": "idempotencyKey: id",
        "c.events.send({ id }, { $ })": "idempotencyKey: id",
      },
      "@getbrevo/brevo BrevoClient": {
        "c.transactionalEmails.sendTransacEmail({ id, headers: { $ } })": `"Idempotency-Key": id`,
      },
      "loops LoopsClient": { "c.sendTransactionalEmail({ id, headers: { $ } })": `"Idempotency-Key": id` },
      "agentmail AgentMailClient": {
        "c.inboxes.messages.send(id, {}, { $ })": "idempotencyKey: id",
        "c.inboxes.messages.reply(id, id, {}, { $ })": "idempotencyKey: id",
      },
      [LINE]: { "c.pushMessage({ to: id }, $)": "id" },
      "@novu/api Novu": { "c.trigger({ to: id }, $)": "id", "c.trigger({ to: id, $ })": "transactionId: id" },
      "@knocklabs/node": { "c.workflows.trigger(id, {}, { $ })": "idempotencyKey: id" },
      [GRAPH]: { [`c.api("/me/events").post({ subject: id, $ })`]: "transactionId: id" },
      "svix Svix": { "c.message.create(id, {}, { $ })": "idempotencyKey: id" },
      [aws("sfn", "StartExecution")]: { "sfn.send(new StartExecutionCommand({ input: id, $ }))": "name: id" },
      "agents Agent": { [`c.queue("work", { id }, { $ })`]: "id" },
      "": {
        "env.MY_WORKFLOW.create({ params: id, $ })": "id",
        [`fetch("https://app.loops.so/api/v1/transactional", { method: "POST", body: id, headers: { $ } })`]: `"Idempotency-Key": id`,
        [`fetch("https://api.knock.app/v1/workflows/paid/trigger", { method: "POST", body: id, headers: { $ } })`]: `"Idempotency-Key": id`,
      },
    },
    (head, call, key) => {
      const missing = (code) =>
        findings("require-idempotency-key", inJob(head, `await ${call.replace("$", code)};`), "strict");
      assert.deepEqual([missing("").length, missing(key).length], [1, 0]);
    },
  ));

describe("the catalog knows a failure that is not thrown", () =>
  eachRow(
    {
      "jira.js Version3Client": { "c.issues.createIssues({ id })": "r.errors?.length" },
      "postmark ServerClient": { "c.sendEmailBatch([{ To: id }])": "r.some((one) => one.ErrorCode !== 0)" },
      [aws("sesv2", "SendBulkEmail")]: {
        "ses.send(new SendBulkEmailCommand({ id }))": `r.BulkEmailEntryResults.some((one) => one.Error)`,
      },
      [aws("lambda", "Invoke")]: { "lambda.send(new InvokeCommand({ id }))": "r.FunctionError" },
      [aws("eventbridge", "PutEvents")]: { "bus.send(new PutEventsCommand({ id }))": "r.FailedEntryCount > 0" },
      "braintree BraintreeGateway": { "c.transaction.sale({ id })": "!r.success" },
      [LEMON]: { "c.issueOrderRefund(id, cents)": "r.error" },
      "viem createPublicClient": { "c.waitForTransactionReceipt({ hash: id })": `r.status !== "success"` },
      "@solana/web3.js Connection": { "c.confirmTransaction(id)": "r.value.err" },
      [FCM]: { "c.sendEachForMulticast({ tokens: [id] })": "r.failureCount > 0" },
      "expo-server-sdk Expo": { "c.sendPushNotificationsAsync([{ to: id }])": `r[0].status === "error"` },
      "jsforce Connection": { [`c.sobject("Case").create([{ id }])`]: "r.some((one) => !one.success)" },
      "@shopify/admin-api-client createAdminApiClient": { "c.request(`mutation { orderCancel }`)": "r.errors" },
      "@composio/core Composio": { [`c.tools.execute("GMAIL_SEND_EMAIL", { id })`]: "!r.successful" },
    },
    (head, call, failed) => {
      const unread = (check) =>
        findings("no-swallowed-failure", inTool(head, `const r = await ${call}; ${check} return { id };`), "strict");
      assert.deepEqual([unread("").length, unread(`if (${failed}) throw new Error("no");`).length], [1, 0]);
    },
  ));

describe("the catalog", () => {
  it("knows that Salesforce throws for a single record", () => {
    const code = inTool(headOf("jsforce Connection"), `await c.sobject("Case").create({ id }); return { id };`);
    assert.deepEqual(findings("no-swallowed-failure", code, "strict"), []);
  });

  it("puts no guard around a sale of Braintree's, which would keep a decline as done", () =>
    assertNoFix(
      "require-idempotency-key",
      inJob(headOf("braintree BraintreeGateway"), "await c.transaction.sale({ id });"),
      "strict",
    ));

  it("allows PayPal's orders a key of 108 characters", () => {
    const refused = (length) =>
      findings(
        "valid-idempotency-key",
        inJob(
          headOf("@paypal/paypal-server-sdk OrdersController"),
          `await c.createOrder({ paypalRequestId: \`${"k".repeat(length)}\${id}\` });`,
        ),
      ).length;
    assert.deepEqual([refused(100), refused(109)], [0, 1]);
  });
});
