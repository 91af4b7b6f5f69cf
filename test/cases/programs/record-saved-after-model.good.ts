import { generateText, type LanguageModel } from "ai";

export interface Cases {
  load(id: string): Promise<{ id: string; notes: string[]; summary?: string }>;
  save(record: { id: string; notes: string[]; summary?: string }): Promise<void>;
}

export async function summarise(cases: Cases, model: LanguageModel, id: string): Promise<void> {
  const record = await cases.load(id);
  const { text } = await generateText({ model, prompt: record.notes.join("\n") });
  const latest = await cases.load(id);
  await cases.save({ ...latest, summary: text });
}
