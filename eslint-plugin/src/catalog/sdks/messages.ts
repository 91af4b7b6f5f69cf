import { OTHER_WRITES, message } from "../shapes.ts";
import type { Sdk } from "../types.ts";

const publish = /(^|\.)[pP]ublish(Command)?$/;

export const MESSAGES: readonly Sdk[] = [
  {
    name: "Mailgun",
    packages: ["mailgun.js"],
    takesNoKey: true,
    // An error with no answer behind it gets the status 400.
    mimicsRefusal: true,
    calls: [{ ...message, match: /\.messages\.create$/ }],
  },
  {
    name: "Nodemailer",
    packages: ["nodemailer"],
    calls: [
      {
        ...message,
        match: /(^|\.)sendMail$/,

        failsIn: ["rejected"],
        recipients: { to: ["0.to"], copies: ["0.cc", "0.bcc"] },
      },
    ],
    takesNoKey: true,
    clientNames: /transport(er)?$/i,
  },
  {
    name: "Postmark",
    packages: ["postmark"],
    takesNoKey: true,
    calls: [
      { ...message, match: /\.sendEmailBatch(WithTemplates)?$/, failsIn: ["ErrorCode"] },
      { ...message, match: /\.send(Bulk)?Email(WithTemplate)?$/ },
    ],
  },
  {
    name: "SendGrid",
    packages: ["@sendgrid/mail"],
    takesNoKey: true,
    calls: [{ ...message, match: /(^|\.)send(Multiple)?$/ }],
  },
  {
    name: "Slack",
    packages: ["@slack/web-api", "@slack/bolt", "@slack/webhook"],
    takesNoKey: true,
    retriesItself: true,
    calls: [
      {
        ...message,
        match: /(^|\.)chat\.(postMessage|postEphemeral|scheduleMessage)$/,

        distinctive: true,
      },
      { ...message, match: /IncomingWebhook\.send$|\.files\.upload\w*$/ },
      { match: /\.(reactions\.add|conversations\.(create|invite))$/, does: "send", isRepeatable: true },
      { match: /\.chat\.(update|delete)$/, does: "update" },
    ],
  },
  {
    name: "Telegram",
    packages: ["grammy", "telegraf", "node-telegram-bot-api"],
    takesNoKey: true,
    calls: [
      {
        match:
          /\.(send(Message|Photo|Document|Video|Audio|Voice|MediaGroup|Poll|Invoice)|(forward|copy)Message)$|Context\.reply(With(?!ChatAction)\w+)?$/,
        ...message,
      },
    ],
  },
  {
    name: "Twilio",
    packages: ["twilio"],
    clientNames: /^twilio$/i,
    takesNoKey: true,
    calls: [{ ...message, match: /\.(messages|calls)\.create$/ }],
  },
  {
    name: "X",
    packages: ["twitter-api-v2"],
    takesNoKey: true,
    calls: [
      { ...message, match: /\.v[12]\.tweetThread$/, isSeveral: true },
      { ...message, match: /\.v[12]\.(tweet|reply|quote|sendDm\w*|createDmConversation)$/ },
    ],
  },
  {
    name: "SES and SNS",
    packages: ["@aws-sdk/client-ses", "@aws-sdk/client-sesv2", "@aws-sdk/client-sns"],
    retriesItself: true,
    countsTries: true,
    calls: [
      {
        ...message,
        match: /(^|\.)[sS]endBulk(Templated)?Email(Command)?$/,
        failsIn: ["BulkEmailEntryResults", "Status"],
      },
      { ...message, match: /(^|\.)[sS]end(Raw|Templated)?Email(Command)?$/ },
      { ...message, match: publish, when: ["0.PhoneNumber", /^/] },
      {
        match: publish,
        does: "send",
        key: { at: ["0.MessageDeduplicationId"], onlyWith: "0.MessageGroupId", wanted: "never", maxLength: 128 },
      },
      { match: /(^|\.)[pP]ublishBatch(Command)?$/, does: "send", failsIn: ["Failed"] },
    ],
  },
  {
    name: "Brevo",
    packages: ["@getbrevo/brevo"],
    retriesItself: true,
    calls: [
      {
        ...message,
        match: /\.sendTransacEmail$/,
        key: { at: ["0.headers.Idempotency-Key", "0.headers.idempotencyKey"], put: null },
      },
      { ...message, match: /\.send(TransacSms|AsyncTransactionalSms|WhatsappMessage)$/ },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "Loops",
    packages: ["loops"],
    calls: [
      { ...message, match: /\.sendTransactionalEmail$/, key: { at: ["0.headers.Idempotency-Key"], put: null } },
      { match: /\.sendEvent$/, does: "send", key: { at: ["0.headers.Idempotency-Key"], put: null, wanted: "strict" } },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "AgentMail",
    packages: ["agentmail"],
    retriesItself: true,
    calls: [
      { ...message, match: /\.messages\.send$/, key: { at: ["2.idempotencyKey"], put: null } },
      { ...message, match: /\.messages\.(reply(All)?|forward)$/, key: { at: ["3.idempotencyKey"], put: null } },
      { ...message, match: /\.drafts\.send$/, isRepeatable: true },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "LINE",
    packages: ["@line/bot-sdk"],
    calls: [
      // A repeat of the key is refused with an error, so a fix that adds one would make a retry fail.
      {
        ...message,
        match: /(Api|LineBot)Client\.(pushMessage|(multi|broad|narrow)cast)$/,
        key: { at: ["1"], put: null, isUuid: true },
      },
      { ...message, match: /\.(pushMessage|(multi|broad|narrow)cast)$/ },
      // A reply uses up its token.
      { ...message, match: /\.replyMessage$/, isRepeatable: true },
    ],
  },
  {
    name: "Telnyx",
    packages: ["telnyx"],
    retriesItself: true,
    calls: [{ ...message, match: /\.(messages\.(send\w*|schedule|create)|calls\.(dial|create))$/ }, ...OTHER_WRITES],
  },
  {
    name: "Bluesky",
    packages: ["@atproto/api"],
    takesNoKey: true,
    calls: [
      { ...message, match: /Agent\.post$|\.convo\.sendMessage$/ },
      { match: /Agent\.(like|repost|follow)$/, does: "create" },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "Novu",
    packages: ["@novu/api"],
    retriesItself: true,
    calls: [
      { ...message, match: /Novu\.trigger(Broadcast|Bulk)?$/, key: { at: ["1", "0.transactionId"], put: null } },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "Knock",
    packages: ["@knocklabs/node"],
    retriesItself: true,
    calls: [{ ...message, match: /\.workflows\.trigger$/, key: { at: ["2.idempotencyKey"] } }, ...OTHER_WRITES],
  },
  {
    name: "Firebase Cloud Messaging",
    packages: ["firebase-admin"],
    retriesItself: true,
    calls: [
      { ...message, match: /[mM]essaging\.send$/ },
      {
        ...message,
        match: /[mM]essaging\.sendEach(ForMulticast)?$/,
        failsIn: ["failureCount", "successCount", "responses"],
      },
    ],
  },
  {
    name: "Expo push",
    packages: ["expo-server-sdk"],
    calls: [{ ...message, match: /\.sendPushNotificationsAsync$/, failsIn: ["status"] }],
  },
];
