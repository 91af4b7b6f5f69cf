import { processWide } from "./process-wide.ts";
import { settings } from "./settings.ts";

/** Action names can be built from data, so what we remember needs a bound. */
const MOST_TOPICS = 1000;

export function warn(message: string): void {
  try {
    (settings().warn ?? console.warn)(`surefoot: ${message}`);
  } catch {
    // A broken logger must not change the outcome of a payment.
  }
}

export function warnOnce(topic: string, message: string): void {
  const warned = processWide("warned.v1", () => new Set<string>());
  if (warned.has(topic) || warned.size >= MOST_TOPICS) return;
  warned.add(topic);
  warn(message);
}
