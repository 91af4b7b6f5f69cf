import { QUALITIES } from "../../check/tool-words.ts";
import { realPath } from "../../project/paths.ts";
import { takeInventory, type Inventory } from "../tools-list.ts";
import type { FilePosition, Row } from "../tools-table.ts";
import { withEarlier, type Earlier, type Fork } from "./earlier.ts";
import { pairUp, type Keyed } from "./pairs.ts";

type Calls = Pick<Row, "effects" | "untraced">;

export interface ToolChange {
  readonly is: "added" | "changed" | "removed";
  /** A removed one has its earlier places. */
  readonly tool: Row;
  readonly before?: Row;
  readonly gained: Calls;
  readonly lost: Calls;
}

export interface ToolReview {
  readonly ref: string;
  readonly changes: readonly ToolChange[];
}

const NONE: Calls = { effects: [], untraced: [] };

export const toolsSince = (fork: Fork, now: Inventory): Promise<ToolReview> =>
  withEarlier(fork, (earlier) => {
    const before = takeInventory(earlier.targets).tools.map((tool) => inWorkTree(tool, earlier));
    return { ref: fork.ref, changes: compare(now, before, earlier) };
  });

function inWorkTree(tool: Row, earlier: Earlier): Row {
  const moved = <T extends { at: FilePosition }>(one: T): T => ({
    ...one,
    at: { ...one.at, filePath: earlier.inWorkTree(realPath(one.at.filePath)) },
  });
  return { ...moved(tool), effects: tool.effects.map(moved), untraced: tool.untraced.map(moved) };
}

function compare({ tools, unread }: Inventory, before: readonly Row[], earlier: Earlier): ToolChange[] {
  type Entry = Keyed & { readonly tool: Row };
  const entriesOf = (rows: readonly Row[], keyOf: (tool: Row) => unknown): Entry[] =>
    rows.map((tool) => ({ tool, key: JSON.stringify(keyOf(tool)), path: realPath(tool.at.filePath) }));
  const pairs = new Map<Row, Row>();
  // Of several tools with one name, or with none, those that do the same belong together.
  for (const keyOf of [summaryOf, ({ name }: Row) => name ?? null]) {
    const taken = new Set(pairs.values());
    const left = entriesOf(
      tools.filter((tool) => !pairs.has(tool)),
      keyOf,
    );
    const free = entriesOf(
      before.filter((tool) => !taken.has(tool)),
      keyOf,
    );
    for (const [one, other] of pairUp(left, free, earlier.isChanged)) pairs.set(one.tool, other.tool);
  }

  const present = tools.flatMap((tool): ToolChange | [] => {
    const old = pairs.get(tool);
    if (earlier.isIgnored(realPath(tool.at.filePath))) return [];
    if (!old) return { is: "added", tool, gained: tool, lost: NONE };
    const isSame = JSON.stringify(summaryOf(tool)) === JSON.stringify(summaryOf(old));
    return isSame ? [] : { is: "changed", tool, before: old, gained: beyond(tool, old), lost: beyond(old, tool) };
  });
  const [lasting, unseen] = [new Set(pairs.values()), new Set(unread.map(({ path }) => realPath(path)))];
  const removed = before.filter((tool) => {
    const path = tool.at.filePath;
    return !lasting.has(tool) && earlier.wasAskedAbout(path) && !unseen.has(path) && !earlier.isIgnored(path);
  });
  return [...present, ...removed.map((tool): ToolChange => ({ is: "removed", tool, gained: NONE, lost: tool }))];
}

const labelsOf = (calls: Calls[keyof Calls]): string[] => calls.map(({ label }) => label).sort();

/** All of a tool but its places. */
const summaryOf = (tool: Row): unknown => [
  tool.name,
  labelsOf(tool.effects),
  labelsOf(tool.untraced),
  QUALITIES.map((quality) => tool[quality]),
];

/** The calls of one tool that the other lacks. A second call of one kind counts. */
function beyond(tool: Row, other: Row): Calls {
  function more<T extends { readonly label: string }>(calls: readonly T[], known: string[]): T[] {
    return calls.filter(({ label }) => {
      const at = known.indexOf(label);
      if (at >= 0) known.splice(at, 1);
      return at < 0;
    });
  }
  return {
    effects: more(tool.effects, labelsOf(other.effects)),
    untraced: more(tool.untraced, labelsOf(other.untraced)),
  };
}
