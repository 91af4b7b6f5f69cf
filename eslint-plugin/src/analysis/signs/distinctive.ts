import { SDKS } from "../../catalog/all.ts";
import type { CallSpec } from "../../catalog/types.ts";
import { spellingsOf } from "./last-names.ts";
import { isWriting } from "./reach.ts";

interface DistinctiveMethod {
  readonly name: RegExp;
  /** A text must match all of these too. */
  readonly company: readonly RegExp[];
}

/** The methods that tell of a write on any client. SQL shows in its text instead. */
export const DISTINCTIVE: readonly DistinctiveMethod[] = SDKS.flatMap(({ calls = [] }) => calls)
  .filter((spec) => spec.distinctive && spec.does !== "sql" && isWriting(spec))
  .flatMap((spec) =>
    spellingsOf(spec.match).map(({ name = "\\w+", before }) => ({
      name: new RegExp(`^(?:${name})$`),
      company: [...(before.length > 0 ? [asLink(before.join("|"))] : []), ...confirming(spec)],
    })),
  );

/** Unlike the `from` of an import, or of `Array.from`. */
function asLink(names: string): RegExp {
  return new RegExp(`(?<!Array\\.|Buffer\\.)(?:${names})\\s*[.(?!<;,:})]`);
}

function confirming({ distinctive }: CallSpec): RegExp[] {
  const [, links, member] = /^(?:(.+):.*|.*\.(\w+))$/.exec(String(distinctive)) ?? [];
  return links ? [asLink(links)] : member ? [new RegExp(`\\b${member}["']?\\s*[:,}=]`)] : [];
}
