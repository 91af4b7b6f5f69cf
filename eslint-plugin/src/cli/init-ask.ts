import { createInterface } from "node:readline/promises";
import { UsageError } from "./exit.ts";

export interface Asking {
  readonly yes?: boolean;
}

/** Undefined if the user ends the input. */
async function lineAfter(question: string): Promise<string | undefined> {
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<undefined>((resolve) => prompt.once("close", () => resolve(undefined)));
  const answer = await Promise.race([prompt.question(question).catch(() => undefined), closed]);
  prompt.close();
  return answer?.trim();
}

export async function isConfirmed(): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new UsageError("Nothing was changed: there is no terminal to ask in. Add --yes to go ahead.");
  return /^(?:y|yes|)$/i.test((await lineAfter("Go ahead? [Y/n] ")) ?? "no");
}

/** The index of the user's answer, of which the first is the default. Undefined if nobody is to be asked. */
export async function ask(question: string, answers: readonly string[], { yes }: Asking): Promise<number | undefined> {
  if (yes || !process.stdin.isTTY) return undefined;
  console.log([question, ...answers.map((answer, at) => `  ${at + 1}. ${answer}`)].join("\n"));
  for (;;) {
    const line = await lineAfter(`Your choice, from 1 to ${answers.length} [1] `);
    if (line === undefined) throw new UsageError("Nothing was changed.");
    const index = Number(line || 1) - 1;
    if (answers[index] !== undefined) return index;
  }
}
