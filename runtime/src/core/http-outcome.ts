/** What an HTTP status proves about a write. A timeout or a server error proves nothing. */
export function httpOutcome(status: number): "applied" | "stale" | "failed" | "unknown" {
  if (status >= 200 && status < 300) return "applied";
  if (status === 412) return "stale";
  return status >= 400 && status < 500 && status !== 408 ? "failed" : "unknown";
}
