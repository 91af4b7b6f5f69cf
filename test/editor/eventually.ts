import { setTimeout } from "node:timers/promises";

/** The first truthy value that `look` gives. */
export async function eventually(look, limitMs = 90_000) {
  const deadline = Date.now() + limitMs;
  for (;;) {
    const value = await look();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Never came true: ${look}`);
    await setTimeout(50);
  }
}
