// What people call things when they report, hide or wait for an outcome.

/** The start of a sentence that says that the action was not carried out. "No results" and "already done" do not. */
export const STATES_FAILURE =
  /^\W*(an? |the )?(\w+ )?(error|failure|exception)\s*(:|occurred|\w+ing\b|while|during|in\b|from|\()|^\W*(errors?|failed|failure|could ?n[o']t|unable|can ?n?[o']t|invalid|insufficient|refus(ed|ing)|missing|not (allowed|authori[sz]ed|permitted)|unauthori[sz]ed|forbidden|sorry|something went wrong)\b|^[^.\n:]{0,60}\b(failed|not found|does ?n[o']t exist|(access|permission) denied|(could ?n[o']t|can ?n?[o']t) be|(is|are) required|is not allowed)\b(?! \w+s\b)|^\s*❌/i;

/** Words by which code admits that an action may have happened. */
export const STATES_DOUBT =
  /\bunknown\b(?! (error|tool|reason|action))|OutcomeUnknown|[_-]unknown|uncertain|indeterminate|unconfirmed|ambiguous|in[-_ ]?doubt|reconcil|["'`]pending["'`]|(may|might|could) (still|have|or may not|already)|still (running|in progress|processing)|in the background/i;

/** The members of a fetch `Response` that show a refusal. */
export const STATUS_MEMBERS = ["ok", "status", "statusText", "statusCode"];
/** The members by which a response's body says that the request failed. */
export const FAILURE_MEMBER = /^(ok|success|errors?|err|error_?(code|message)|err(code|msg)|code|status)$/i;
/** Calls that turn a returned failure into a throw. */
export const THROWS_INSTEAD = /^(throwOnError|unwrap)$/;
/** APIs that answer 200 to a refusal, with `ok: false` in the body. */
export const REFUSES_IN_BODY = /\/\/slack\.com\/api\//;
/** A request that only tells a monitor how the program is doing. */
export const MONITORING_URL =
  /(^|[^a-z])(logs?|audit|metrics?|telemetry|analytics|track|traces?|heartbeat|ping|health\w*|posthog|sentry|revalidate|typing)($|[^a-z])/i;

export const LOGGER = /(^|\.|_)(console|log|logger|logging|Sentry|stderr|debug)(\.|$)|^(log|capture|report)[A-Z]\w*$/;

/** Packages whose function takes a promise and stops waiting for it after a time. */
export const DEADLINE_PACKAGE = /^(p-timeout|promise-timeout|await-timeout|race-signal)$/;
export const TIMER_NAME = /^(setTimeout|sleep|delay|wait)$/;
