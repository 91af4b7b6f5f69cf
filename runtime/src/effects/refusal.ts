import { isObject } from "../core/arguments.ts";
import { followsAnotherRequest, httpOutcome, provesNothingHappened } from "../core/http-outcome.ts";

type Failure = Record<string, unknown>;

/** No connection was made, or the mail server turned the sender or the recipients down. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|EDNS|EAUTH|EENVELOPE)$/;
/** In ethers and viem: a chain's node has turned a transaction down, or its trial run has failed. */
const NEVER_MINED = /^(INSUFFICIENT_FUNDS|(InsufficientFunds|ExecutionReverted|EstimateGasExecution)Error)$/;
/** Where clients keep the error that they wrap, or the server's answer. */
const INNER = ["cause", "error", "original", "response"];
const DEEPEST = 4;

/**
 * Whether an error proves that its request had no effect: it never left, or the server refused it. A timeout, a broken
 * connection and a server error prove nothing. Nor does any error of a client that retries by itself.
 */
export function isRefusal(error: unknown): boolean {
  return refusedWithin(error, DEEPEST);
}

/** How clients word a reply that never came, was broken, or was the server's own failure. */
const LOST_REPLY =
  /time[ds]?[ _-]?out|deadline|abort|socket|network|connection|fetch failed|terminated|ECONN|EPIPE|unavailable|gateway|internal|server[ _]?error|not confirmed|TransactionExpired|block ?height|\b(5\d\d|408|409)\b/i;

/**
 * A `notApplied` for a client whose errors prove little. It takes an error for a refusal unless that has the status of a
 * doubt, speaks of a lost reply, or came from reading an answer. That is a guess, where `isRefusal` is a proof.
 */
export function unlessInDoubt(error: unknown): boolean {
  const parts = layersOf(error, DEEPEST).flat();
  if (isRefusal(error)) return true;
  // Some APIs refuse with a 200, and say so in the body.
  if (parts.flatMap(statusesOf).some((status) => Number.isInteger(status) && status !== 200)) return false;
  const words = parts.flatMap(({ name, code, message }) => [name, code, message]).join();
  return !LOST_REPLY.test(`${words},${isObject(error) ? "" : String(error)}`) && !/(Syntax|Type|Zod)Error/.test(words);
}

function refusedWithin(error: unknown, depth: number): boolean {
  const layers = layersOf(error, depth);
  if (layers.flat().some(followsAnotherRequest)) return false;
  for (const [index, layer] of layers.entries()) {
    const status = layer.flatMap(statusesOf).find(Number.isInteger) ?? layer.map(({ code }) => code).find(isHttpError);
    if (status !== undefined) return provesNothingHappened(httpOutcome(status as number, {}));
    // Node tries each address of a host, and gives the whole the code of the first.
    const parts = layer.find(({ name, errors }) => name === "AggregateError" && Array.isArray(errors))?.errors;
    if (Array.isArray(parts)) return parts.length > 0 && parts.every((part) => refusedWithin(part, depth - index - 1));
    if (layer.some(wasNeverSent)) return true;
  }
  return false;
}

/** The error, then those that it wraps, and so on. */
function layersOf(error: unknown, depth: number): Failure[][] {
  const layers: Failure[][] = [];
  for (let layer = [error].filter(isObject); layers.length < depth && layer.length > 0;) {
    layers.push(layer);
    layer = layer.flatMap((one) => INNER.map((name) => one[name])).filter(isObject);
  }
  return layers;
}

function statusesOf({ status, statusCode, error_code, $metadata }: Failure): unknown[] {
  return [status, statusCode, error_code, isObject($metadata) && $metadata.httpStatusCode];
}

function isHttpError(code: unknown): boolean {
  return typeof code === "number" && code >= 400 && code < 600;
}

function wasNeverSent({ code, syscall, name, action }: Failure): boolean {
  if (syscall === "connect" || action === "estimateGas") return true;
  return [code, name].some((word) => typeof word === "string" && (NEVER_SENT.test(word) || NEVER_MINED.test(word)));
}
