import type { PauseAction } from "../../catalog/types.ts";

// What the name of a function that is out of sight says of a call to it.

/** An address at which another program waits for an answer: `/api/callback/7`, but not `/calls`. */
export const CALLBACK_URL = /\/callbacks?\//;

/** A function that runs its callback now, and keeps no result: `then`, `withRetry`, but not `memoize`. */
export const RUNS_CALLBACK_AT_ONCE = /^(then|\$?transaction)$|retry/i;

/** A helper that is worth a look for a retry inside: `withBackoff`, `tryHard`, but not `format`. */
export const MAY_TAKE_TRIES = /^with|attempt|^try|resilien|persist|reliabl|robust|again|repeat/i;

/** A function that keeps its callback for later: `on`, `useEffect`, but not `map`. */
export const RUNS_LATER =
  /^(on|once|add(Event)?Listener|subscribe|use[A-Z]\w*|use|set(Timeout|Interval)|action|command|mutation|query|createServer)$/;

/** What people put around the name of an SDK, to name its client: `getStripe`, `slackClient`, but not `stripe`. */
export const AROUND_CLIENT_NAME = /^([_#]|get|create)|(Client|Api|Sdk|Instance|Admin)$/;

/** An object whose methods only keep a record: `logger`, `span`, but not `ledger`. */
export const LOGGING_OBJECT = /^_?(console|log|logger|debug|span)$|Logger$/i;

/** A function that does nothing but run its callback: `$transaction`, `startActiveSpan`, but not `schedule`. */
export const LENDS_TO_CALLBACK = /^(\$?transaction|runTransaction|runExclusive|start(Active)?Span)$/;

/** A parameter that only settles a promise: `resolve`, `reject`, but not `send`. */
export const SETTLES_PROMISE = /^_?(resolve|reject)$/;

/** An address that takes questions by POST: `/graphql`, `/v1/rpc`, but not `/orders`. */
export const QUERY_ENDPOINT = /graphql|rpc/i;

/** Records about the program itself, which no tool is there to write: `audit log`, `cache`, but not `catalog`. */
export const BOOKKEEPING =
  /(^|[^a-z])(logs?|audit|cache|tmp|temp|tmpdir|mkdtemp|tokens?|credentials|debug|metrics?|telemetry|analytics|usage|traces?|rate ?limit|lock|pid)($|[^a-z])/;

/** The words of a helper that only keeps such records: `get cached`, `refresh token`, but not `send invoice`. */
export const KEEPS_BOOKS =
  /\b(cached|cache?able|memoi[sz]ed?)\b|^(set|write|save|update|fill|invalidate|with) (\w+ )*cache$|^(get|ensure|refresh|renew|save|store) (\w+ )*(access|auth|oauth|valid|fresh|refresh) tokens?$|^(refresh|renew) (\w+ )*(tokens?|credentials)\b|^(get|create|init|make) (\w+ )+api$|^(send|post|report|record|emit) (analytics|telemetry)( events?)?$/;

/** The pause that a name promises, as `sleep`, `askHuman` and `callLLM` do. */
export const PAUSE_NAMES: readonly (readonly [RegExp, PauseAction])[] = [
  [/^(sleep|delay)$/, "wait"],
  [
    /^(ask|request|waitFor|await)(For)?(Human|User|Manager)?(Approval|Confirmation|Review)$|^ask(Human|User)$/,
    "person",
  ],
  [/^(call|ask|invoke|query)(LLM|Llm|Model|Claude|OpenAI|Gemini|GPT)$/, "model"],
];
