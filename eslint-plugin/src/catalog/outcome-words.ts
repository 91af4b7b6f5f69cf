// The names by which platforms and clients tell of an outcome.

/** The members of a fetch `Response` that show a refusal. */
export const STATUS_MEMBERS = ["ok", "status", "statusText", "statusCode"];
/** Calls that turn a returned failure into a throw. */
export const THROWS_INSTEAD = /^(throwOnError|unwrap)$/;
/** Links that send a query which is otherwise only built. */
export const SENDS_QUERY = /^(exec(ute\w*)?|run|all|get|asCallback|stream|pipe)$/;
/** APIs that answer 200 to a refusal, with `ok: false` in the body. */
export const REFUSES_IN_BODY = /\/\/slack\.com\/api\//;

/** Packages whose function takes a promise and stops waiting for it after a time. */
export const DEADLINE_PACKAGE = /^(p-timeout|promise-timeout|await-timeout|race-signal)$/;

/** Calls that keep a process alive for work that is meant to follow the answer. */
export const RUNS_AFTER_ANSWER = /^(after|waitUntil|setImmediate|nextTick|queueMicrotask)$/;
/** A hook that posts to a team's chat. */
export const CHAT_HOOK = /hooks\.slack\.com|discord(app)?\.com\/api\/webhooks/;

/** The members by which a tool's result says whether it failed. */
export const ERROR_FLAGS = ["isError", "is_error", "error", "ok", "success"];
/** How each API takes a tool's result: the member that ties it to its call, its `type`, and its flag for a failure. */
export const RESULT_MESSAGES: readonly { id: string; type?: string; flag?: string }[] = [
  { id: "tool_use_id", type: "tool_result", flag: "is_error" },
  { id: "tool_call_id" },
  { id: "call_id", type: "function_call_output" },
  { id: "toolCallId", type: "tool-result" },
  { id: "functionResponse" },
];

/** Packages that start a command. Its exit code is null or undefined once a signal has ended it. */
export const COMMANDS = {
  packages: /^(child_process|cross-spawn|execa)$/,
  calls: /^(on|once|spawnSync|sync|exec(File)?|execa\w*)$/,
  events: /^(close|exit)$/,
  codes: /^(status|exitCode)$/,
};

/** Packages that only watch the work which they are given. */
export const TRACING_PACKAGE = /^(@opentelemetry\/|@sentry\/|dd-trace$|langsmith|@langfuse\/)/;

/** Packages whose locks bind only those who hold the same object. */
export const LOCK_PACKAGE = /^(async-mutex|async-lock|await-lock|async-sema|p-queue)$/;
