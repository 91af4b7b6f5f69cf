import type { Outcome } from "../outcome.ts";
import { countLevel, type FileReport, type Message } from "../report.ts";
import { count, printable } from "../terminal.ts";

/** "2 errors and 1 warning", or nothing when there are neither. */
export function formatCounts(reports: readonly FileReport[]): string {
  const [errors, warnings] = [countLevel(reports, "error"), countLevel(reports, "warn")];
  return [...(errors ? [count(errors, "error")] : []), ...(warnings ? [count(warnings, "warning")] : [])].join(" and ");
}

export const describeRef = (ref: string): string => `\`${printable(ref).replaceAll("`", "'")}\``;

/** `stress` marks the first sentence. */
export function describeTotals({ reports, change }: Outcome, stress = (text: string): string => text): string {
  if (reports.length === 0) return "No files to check. Ignored files, tests and node_modules are left out.";
  const suppressed = reports.flatMap(({ suppressed }) => suppressed);
  const accepted = suppressed.filter(({ isInBaseline }) => isInBaseline).length;
  // A reviewer should hear of a fault that came with its own excuse.
  const disabled = change ? suppressed.length - accepted : 0;
  const found = formatCounts(reports) || (accepted > 0 || change ? "no new problems" : "no problems");
  return [
    stress(`Checked ${count(reports.length, "file")}: ${found}${change ? ` since ${describeRef(change.ref)}` : ""}.`),
    change?.older && `Not shown: ${change.older} from before.`,
    accepted > 0 && `The baseline hides ${accepted}${change ? " new" : ""}.`,
    disabled > 0 && `Comments hide ${disabled} new.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Why a finding that was there before counts as new. */
export const describeNews = ({ news }: Message): string[] => (news ? [`New here: ${news.join("; ")}.`] : []);
