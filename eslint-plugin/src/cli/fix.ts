import { dirname } from "node:path";
import { isIncomplete, lackAfter } from "../fixes/edit/set-up.ts";
import { withoutPrefix } from "../project/config.ts";
import { rules } from "../rules/index.ts";
import type { Preset } from "../rules/rule.ts";
import { formatDiff } from "./diff.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND } from "./exit.ts";
import { planFixes, type FilePlan } from "./fix-plan.ts";
import { carryOut } from "./fix-write.ts";
import { formatCounts, formatFix, formatHeading } from "./formats/pretty.ts";
import { RUNTIME, isInstalled } from "./installed.ts";
import { countLevel, type Message } from "./report.ts";
import { ruleNamed } from "./rule-names.ts";
import { findTargets } from "./targets.ts";
import { colors, count, paragraph, printable, shownPath } from "./terminal.ts";

interface FixFlags {
  readonly preset: Preset;
  readonly rule?: readonly string[];
  readonly unsafe?: boolean;
  readonly incomplete?: boolean;
  readonly dryRun?: boolean;
  readonly baseline: boolean;
}

export function fix(
  paths: readonly string[],
  { preset, rule, unsafe = false, incomplete = false, dryRun = false, baseline }: FixFlags,
): number {
  const named = rule?.map(ruleNamed);
  const chosen = rules.filter((one) => named?.includes(one) ?? true);
  const planned = planFixes(findTargets(paths, { baseline }), { rules: chosen, preset, unsafe, incomplete });
  const plans = dryRun ? planned.map(show) : carryOut(planned);
  const changed = plans.filter(({ change, applied }) => change ?? applied.length > 0);
  const blocks = [
    ...changed.map((plan) => formatApplied(plan, dryRun)),
    ...plans.flatMap(formatRemaining),
    formatTotals(plans, { unsafe, dryRun }),
    ...formatNeeds(changed),
  ];
  // In a dry run, standard output is the patch and nothing else.
  (dryRun ? process.stderr : process.stdout).write(`${blocks.join("\n\n")}\n`);
  const hasErrors = plans.some(({ failure, remaining }) => failure || countLevel([remaining], "error") > 0);
  return hasErrors ? EXIT_ERRORS_FOUND : EXIT_CLEAN;
}

function show(plan: FilePlan): FilePlan {
  if (plan.change) process.stdout.write(formatDiff(plan.path, plan.change.before, plan.change.after));
  return plan;
}

function lacksRuntime({ path, change }: FilePlan): boolean {
  return !!change?.after.includes(RUNTIME) && !isInstalled(RUNTIME, dirname(path));
}

/** It comes last, where it is seen: until these steps are done, the fixed code throws or does not load. */
function formatNeeds(changed: readonly FilePlan[]): string[] {
  const needs = new Set(changed.flatMap(({ applied }) => applied.flatMap((one) => one.needs ?? [])));
  if (changed.some(lacksRuntime) && ![...needs].some((need) => need.includes("surefoot init")))
    needs.add(`The fixed code imports ${RUNTIME}, which is not installed. Run \`surefoot init\` to install it.`);
  const items = [...needs].map((need) => `  -${paragraph(printable(need), "    ").slice(3)}`);
  return items.length > 0 ? [[colors.yellow("Before you run the fixed code:"), ...items].join("\n")] : [];
}

function formatApplied({ path, applied }: FilePlan, dryRun: boolean): string {
  const times = new Map<string, number>();
  for (const said of applied.map(formatFix)) times.set(said, (times.get(said) ?? 0) + 1);
  const lines = Array.from(times, ([said, amount]) => (amount > 1 ? said.replace(/$/m, ` (${amount} times)`) : said));
  if (lines.length === 0) lines.push("  For a fix in another file.");
  return [`${colors.bold(shownPath(path))}  ${colors.green(dryRun ? "would be fixed" : "fixed")}`, ...lines].join("\n");
}

function formatRemaining({ path, failure, remaining }: FilePlan): string[] {
  const blocks = remaining.messages.map((message) => {
    const [preferred] = message.fixes;
    const body = paragraph(printable(message.message), "  ");
    const offer = preferred?.unsafe ? `\n${formatFix(preferred)}` : preferred ? "" : formatNoFix(message);
    return `${formatHeading(path, message)}  not fixed\n${body}${offer}`;
  });
  if (!failure || remaining.messages.some(({ message }) => message === failure)) return blocks;
  return [
    `${colors.bold(shownPath(path))}  ${colors.red("cannot be fixed")}\n${paragraph(printable(failure), "  ")}`,
    ...blocks,
  ];
}

function formatNoFix({ ruleId, refusal }: Message): string {
  if (ruleId === null || refusal === undefined) return "";
  const advice = `No fix: ${refusal} \`surefoot explain ${withoutPrefix(ruleId)}\` says more.`;
  return `\n${colors.dim(paragraph(advice, "  "))}`;
}

function formatTotals(plans: readonly FilePlan[], { unsafe, dryRun }: { unsafe: boolean; dryRun: boolean }): string {
  const applied = count(plans.flatMap((plan) => plan.applied).length, "fix", "fixes");
  const changed = plans.filter(({ change }) => change).length;
  const refused = plans.filter(({ failure }) => failure).length;
  const reports = plans.map(({ remaining }) => remaining);
  const offered = reports.flatMap(({ messages }) => messages).flatMap(({ fixes }) => fixes.slice(0, 1));
  const partial = offered.filter(isIncomplete);
  const { lack, step } = lackAfter(partial);
  const held = unsafe ? 0 : offered.filter((one) => one.unsafe && !isIncomplete(one)).length;
  const left = formatCounts(reports);
  const hidden = reports.flatMap(({ suppressed }) => suppressed).filter(({ isInBaseline }) => isInBaseline).length;
  return [
    changed > 0
      ? `${dryRun ? "Would apply" : "Applied"} ${applied} in ${count(changed, "file")}.`
      : `Checked ${count(plans.length, "file")} and changed none.`,
    ...(left ? [`Left: ${left}.`] : []),
    ...(hidden > 0 ? [`The baseline hides ${hidden}. \`--no-baseline\` includes them.`] : []),
    ...(refused > 0 ? [`${count(refused, "file")} could not be fixed.`] : []),
    ...(held > 0
      ? [
          `Held back: ${count(held, "unsafe fix", "unsafe fixes")}. Read why above; \`surefoot fix --unsafe\` goes ahead.`,
        ]
      : []),
    ...(partial.length > 0
      ? [
          `Held back: ${count(partial.length, "fix", "fixes")} that would leave the program without ${lack}. ${step} and fix again, or add \`--unsafe --incomplete\` and write the rest yourself.`,
        ]
      : []),
  ].join("\n");
}
