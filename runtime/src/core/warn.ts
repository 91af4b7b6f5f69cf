import { settings } from "./settings.ts";

export function warn(message: string): void {
  try {
    const logging: unknown = (settings().warn ?? console.warn)(`surefoot: ${message}`);
    Promise.resolve(logging).catch(() => {});
  } catch {
    // A broken logger must not change the outcome of a payment, or end the process.
  }
}
