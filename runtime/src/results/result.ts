import { isObject } from "../core/arguments.ts";
import { errorMessage } from "../core/error-text.ts";
import { httpOutcome } from "../core/http-outcome.ts";
import { isPlainObject } from "../core/kinds.ts";
import { toDelta, type Delta, type DeltaInput } from "./delta.ts";
import { toJsonValue } from "./json-value.ts";

/** What a tool did, as plain JSON. A type and not an interface, so that SDKs accept it as a JSON record. */
export type ToolResult = {
  ok: boolean;
  outcome: "applied" | "unchanged" | "failed" | "stale" | "unknown";
  delta?: Delta;
  message?: string;
  error?: string;
  safeToRetry?: boolean;
};

export type McpToolResult = {
  content: { type: "text"; text: string }[];
  structuredContent: ToolResult;
  isError: boolean;
};

interface Success {
  delta?: DeltaInput | undefined;
  message?: string | undefined;
}

interface Trouble {
  error?: unknown;
  message?: string | undefined;
  safeToRetry?: boolean | undefined;
}

/**
 * The action worked. When `changed` is false or zero, the outcome is "unchanged" and the delta is dropped.
 * A message or a delta may also be given alone.
 */
export function succeeded(
  details: string | Delta | (Success & { changed?: boolean | number | bigint | null | undefined }) = {},
): ToolResult {
  const { delta, message, changed } = successOf(details);
  const unchanged = changed === false || changed === 0 || changed === 0n;
  return {
    ok: true,
    outcome: unchanged ? "unchanged" : "applied",
    ...(delta && !unchanged && { delta: toDelta(delta) }),
    ...(message !== undefined && { message: asText(message) }),
  };
}

/** The action is known not to have happened. After a timeout, use `unknown`. */
export function failed(details: string | Error | (Trouble & { error: unknown })): ToolResult {
  return notOk("failed", troubleOf(details));
}

/** The action may or may not have happened. It is not safe to retry unless you say so. */
export function unknown(details: string | Error | Trouble = {}): ToolResult {
  const trouble = troubleOf(details);
  return notOk("unknown", { ...trouble, safeToRetry: trouble.safeToRetry ?? false });
}

/** The result that an HTTP status proves. `details` describe success, so they are used only where it proves that. */
export function httpResult(response: { readonly status: number }, details: Success = {}): ToolResult {
  const { status } = response;
  switch (httpOutcome(status, response)) {
    case "applied":
      return succeeded(details);
    case "accepted":
      return unknown({
        message:
          `HTTP ${status}: the request was accepted, but ${status === 202 ? "may not be done yet" : "parts of it may have failed"}. ` +
          `Do not send it again. Check its result.`,
      });
    case "stale":
      return notOk("stale", { error: `HTTP ${status}: it changed since it was read. Read it again and decide anew.` });
    case "failed":
      return failed({ error: `HTTP ${status}: the request was refused.`, safeToRetry: status === 429 || undefined });
    case "unknown":
      return unknown({ error: `HTTP ${status}: the change may or may not have been made. Check before trying again.` });
  }
}

/** The result in the shape that an MCP tool must return. */
export function toMcp(result: ToolResult): McpToolResult {
  const json = toJsonValue(result) as ToolResult;
  return {
    content: [{ type: "text", text: JSON.stringify(json) }],
    structuredContent: json,
    isError: !result.ok,
  };
}

/** The effect is over, so another shape is understood, and neither refused nor dropped. */
function successOf(details: unknown): Success & { changed?: unknown } {
  if (!isObject(details)) return { message: details === null ? undefined : asText(details) };
  const fields = Object.entries(details);
  const isDelta =
    fields.length > 0 && fields.every(([name, change]) => name !== "delta" && isObject(change) && "to" in change);
  return isDelta ? { delta: details as Delta } : details;
}

function troubleOf(details: unknown): Trouble {
  return isObject(details) && isPlainObject(details) ? details : { error: details };
}

function notOk(outcome: ToolResult["outcome"], { error, message, safeToRetry }: Trouble): ToolResult {
  const isError = error instanceof Error || (isObject(error) && typeof error.message === "string");
  return {
    ok: false,
    outcome,
    ...(error !== undefined && { error: isError ? errorMessage(error) : asText(error) }),
    ...(message !== undefined && { message: asText(message) }),
    ...(safeToRetry !== undefined && { safeToRetry }),
  };
}

function asText(value: unknown): string {
  const json = toJsonValue(value);
  return typeof json === "string" ? json : JSON.stringify(json ?? null);
}
