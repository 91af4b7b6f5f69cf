import type { Draft } from "../check/draft.ts";
import { withoutBom } from "../project/read.ts";
import { formatAsBefore } from "./formatter.ts";

/** Formats each changed file that the project's formatter was content with. */
export function formatDraft(draft: Draft): void {
  const changes = [...draft.changes].map(([path, change]) => ({ path, ...change }));
  const { texts, troubles } = formatAsBefore(changes);
  for (const { path, after } of changes) {
    const formatted = withoutBom(texts.get(path) ?? after);
    if (formatted !== after) draft.edit(path, { before: after, after: formatted });
  }
  for (const trouble of troubles) console.error(trouble);
}
