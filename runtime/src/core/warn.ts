import { processWide } from "./process-wide.ts";
import { settings } from "./settings.ts";

/** Action names can be built from data, so what we remember of each kind of warning needs a bound. */
const MOST_TOPICS = 1000;

export function warn(message: string): void {
  try {
    const logging: unknown = (settings().warn ?? console.warn)(`surefoot: ${message}`);
    Promise.resolve(logging).catch(() => {});
  } catch {
    // A broken logger must not change the outcome of a payment, or end the process.
  }
}

export function warnOnce(kind: string, message: string, topic = ""): void {
  const warned = processWide(`warned.v1 ${kind}`, () => new Set<string>());
  if (warned.has(topic) || warned.size >= MOST_TOPICS) return;
  warned.add(topic);
  warn(message);
}
