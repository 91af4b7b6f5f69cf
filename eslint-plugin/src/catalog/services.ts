import { adyen } from "./sdks/adyen.ts";
import { awsEc2 } from "./sdks/aws-ec2.ts";
import { awsLambda } from "./sdks/aws-lambda.ts";
import { awsSqs } from "./sdks/aws-sqs.ts";
import { bull, bullmq } from "./sdks/bullmq.ts";
import { BUSINESS } from "./sdks/business.ts";
import { cloudflare } from "./sdks/cloudflare.ts";
import { discord } from "./sdks/discord.ts";
import { graphileWorker } from "./sdks/graphile-worker.ts";
import { hatchet } from "./sdks/hatchet.ts";
import { inngest } from "./sdks/inngest.ts";
import { langgraph } from "./sdks/langgraph.ts";
import { mastra } from "./sdks/mastra.ts";
import { MESSAGES } from "./sdks/messages.ts";
import { PAYMENTS } from "./sdks/payments.ts";
import { paypal } from "./sdks/paypal.ts";
import { QUEUES } from "./sdks/queues.ts";
import { resend } from "./sdks/resend.ts";
import { RETRY_HELPERS } from "./sdks/retries.ts";
import { RUNTIME_SERVICES } from "./sdks/runtimes.ts";
import { square } from "./sdks/square.ts";
import { stripe } from "./sdks/stripe.ts";
import { temporal } from "./sdks/temporal.ts";
import { trigger } from "./sdks/trigger.ts";
import { VALUE_MAKERS } from "./sdks/values.ts";
import { WORKFLOWS } from "./sdks/workflows.ts";
import { xero } from "./sdks/xero.ts";
import type { Sdk } from "./types.ts";

/** Payments, messages, queues, workflows and retries. */
export const SERVICES: readonly Sdk[] = [
  adyen,
  awsEc2,
  awsLambda,
  awsSqs,
  bullmq,
  bull,
  cloudflare,
  discord,
  graphileWorker,
  hatchet,
  inngest,
  langgraph,
  mastra,
  paypal,
  resend,
  square,
  stripe,
  temporal,
  trigger,
  xero,
  ...BUSINESS,
  ...MESSAGES,
  ...PAYMENTS,
  ...QUEUES,
  ...RETRY_HELPERS,
  ...RUNTIME_SERVICES,
  ...VALUE_MAKERS,
  ...WORKFLOWS,
];
