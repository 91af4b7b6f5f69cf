import { basename } from "node:path";
import { count } from "../check/count.ts";
import { lackAfter } from "../fixes/edit/set-up.ts";
import type { Fix } from "../fixes/fix.ts";
import type { Question } from "./protocol.ts";

export const [ALL, SAFE_ONLY] = ["Apply All", "Apply Only the Safe Fixes"];

/** A fix's title, with the files that it edits besides the one at `own`. */
export function titleIn(own: string, { title, files }: Fix): string {
  const others = files.filter(({ file }) => file.path !== own).map(({ file }) => basename(file.path));
  const verb = others.length < files.length ? "also edits" : "edits";
  return others.length > 0 ? `${title} (${verb} ${others.join(", ")})` : title;
}

/** Each title once, with how often it comes. */
function titlesOf(own: string, fixes: readonly Fix[]): Map<string, Fix[]> {
  const byTitle = new Map<string, Fix[]>();
  for (const fix of fixes) byTitle.set(titleIn(own, fix), [...(byTitle.get(titleIn(own, fix)) ?? []), fix]);
  return new Map(
    Array.from(byTitle, ([title, all]) => [all.length > 1 ? `${title}, ${all.length} times` : title, all]),
  );
}

const risksOf = (fixes: readonly Fix[]): string => [...new Set(fixes.map(({ unsafe }) => unsafe))].join(" ");

/** Names every fix, and says what each unsafe one could change. */
export function questionAbout(own: string, fixes: readonly Fix[], offersSafe: boolean): Question {
  const [safe, risky] = [fixes.filter(({ unsafe }) => !unsafe), fixes.filter(({ unsafe }) => unsafe)];
  const sections = [
    safe.length > 0 && ["Safe:", ...Array.from(titlesOf(own, safe).keys(), (title) => `• ${title}.`)],
    ["Unsafe:", ...Array.from(titlesOf(own, risky), ([title, all]) => `• ${title}. ${risksOf(all)}`)],
  ];
  const share = fixes.length === 1 ? "It" : safe.length === 0 ? "They" : `${risky.length} of them`;
  return {
    message: `Apply ${count(fixes.length, "fix", "fixes")}? ${share} could change what works now.`,
    detail: sections.flatMap((lines) => (lines ? lines.join("\n") : [])).join("\n\n"),
    choices: offersSafe ? [SAFE_ONLY, ALL] : [ALL],
  };
}

export function describeHeldBack(own: string, fixes: readonly Fix[]): string {
  const { lack, step } = lackAfter(fixes);
  return (
    `Held back, as the program would lack ${lack}: ${[...titlesOf(own, fixes).keys()].join("; ")}. ` +
    `${step} and fix again, or take a finding's own quick fix, which says what to add.`
  );
}
