/**
 * On Workers, one request may not settle another's promise, and a request can end at any `await` with no `finally`.
 * So there, no request may wait for something in memory that another has to finish.
 */
export function requestsAreIsolated(): boolean {
  return "WebSocketPair" in globalThis || "EdgeRuntime" in globalThis;
}
