import { OTHER_WRITES, message } from "../shapes.ts";
import type { Sdk } from "../types.ts";

export const MESSAGES: readonly Sdk[] = [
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
