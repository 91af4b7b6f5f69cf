import { configure } from "../../../runtime/src/core/settings.ts";
import { listUnknown, settleUnknown, type UnknownEffect } from "../../../runtime/src/effects/settle.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND, UsageError } from "./exit.ts";
import { colors, count, printable, printableJson } from "./terminal.ts";
import { placeOfStore, type Place, type PlaceFlags } from "./unknown-place.ts";
import { nameOf, withStore } from "./unknown-store.ts";

const LABELS: Readonly<Record<string, string>> = {
  reason: "why",
  startedAt: "started",
  lastSeenAt: "last seen",
  sentKey: "sent key",
};

const noStoreAt = (place: Place): string =>
  `There is no store in ${nameOf(place)}: no guard has run there yet, or this is the wrong place.`;

export async function list(flags: PlaceFlags & { readonly format: string }): Promise<number> {
  const place = placeOfStore(flags);
  const unreadable: string[] = [];
  configure({ warn: (message) => unreadable.push(message) });
  const found = await withStore(place, (store) => listUnknown({ store }));
  if (!found && !place.isWired) throw new UsageError(noStoreAt(place));

  if (flags.format === "json") console.log(printableJson(found ?? []));
  else if (found) console.log([...found.map(formatEffect), formatTotal(found.length, place)].join("\n\n"));
  for (const message of [...(found ? [] : [noStoreAt(place)]), ...unreadable]) console.error(printable(message));
  return unreadable.length > 0 ? EXIT_ERRORS_FOUND : EXIT_CLEAN;
}

function formatEffect({ key, ...fields }: UnknownEffect): string {
  const rows = Object.entries(fields).map(([name, value]) => {
    const shown = typeof value === "string" && name !== "params" ? printable(value) : printableJson(value);
    return `  ${colors.dim((LABELS[name] ?? name).padEnd(10))} ${shown}`;
  });
  // A line that starts with `::` is a command to GitHub's runner.
  return [colors.bold(printable(key).replace(/^(?=\s*::)/, "key ")), ...rows].join("\n");
}

function formatTotal(amount: number, place: Place): string {
  const where = printable(nameOf(place));
  if (amount === 0) return `No outcome is unknown in ${where}.`;
  return (
    `${count(amount, "outcome is", "outcomes are")} unknown in ${where}.\n` +
    "Find out from the provider what happened, then run `surefoot unknown settle KEY --applied` or `--not-applied`."
  );
}

interface SettleFlags extends PlaceFlags {
  readonly applied?: boolean;
  readonly notApplied?: boolean;
  readonly value?: string;
}

export async function settle(key: string, flags: SettleFlags): Promise<number> {
  if (!flags.applied && !flags.notApplied) throw new UsageError("Say what happened, with --applied or --not-applied.");
  const finding = flags.applied
    ? ({ applied: true, value: parsed(flags.value) } as const)
    : ({ applied: false } as const);
  const place = placeOfStore(flags);
  const isSettled = await withStore(place, (store) => settleUnknown(key, finding, { store }).then(() => true));
  if (!isSettled) throw new UsageError(noStoreAt(place));
  const meaning = flags.applied
    ? `applied: a repeat does nothing, and returns ${flags.value === undefined ? "no" : "that"} value`
    : "not applied: it may run again";
  console.log(`Settled ${printable(key)} as ${meaning}.`);
  return EXIT_CLEAN;
}

function parsed(json: string | undefined): unknown {
  try {
    return json === undefined ? undefined : JSON.parse(json);
  } catch {
    throw new UsageError(`--value takes JSON, such as '{"id":"re_1"}' or '"sent"'.`);
  }
}
