// Proves each sample that it is sent. The samples set environment variables, so a process runs one at a time.
import { measure, type Choice } from "./measure.ts";
import type { Result } from "./print.ts";
import { copySample, repair } from "./repair.ts";
import { loadSample } from "./samples.ts";

export interface Order extends Choice {
  name: string;
  workspace: string;
}

async function prove({ name, workspace, ...choice }: Order): Promise<Result> {
  const sample = await loadSample(name);
  const before = await measure(sample, copySample(name, workspace, "before"), choice);
  const copy = copySample(name, workspace, "after");
  const repaired = repair(name, sample, copy);
  return { name, title: sample.title, before, repair: repaired, after: await measure(sample, copy, choice) };
}

process.on("disconnect", () => process.exit());
process.on("message", async (order: Order) => {
  const reply = await prove(order).catch((error: unknown) => ({ error: String(error) }));
  process.send?.(reply);
});
process.send?.("ready");
