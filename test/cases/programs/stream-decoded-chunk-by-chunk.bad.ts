import { z } from "zod";

const Brief = z.object({ title: z.string(), sources: z.array(z.string()) });

export async function collectBrief(researcherUrl: string, runId: string) {
  const response = await fetch(`${researcherUrl}/runs/${runId}/output`);
  if (!response.ok || !response.body) throw new Error(`researcher answered ${response.status}`);
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let json = "";
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    json += decoder.decode(next.value); // expect: require-validated-handoff
  }
  return Brief.parse(JSON.parse(json));
}
