import { posix } from "node:path";
import { Range, ThemeColor, ThemeIcon, Uri } from "vscode";
import type { Location } from "vscode-languageclient/node";
import { count } from "../../eslint-plugin/src/check/count.ts";
import { QUALITIES, shortened } from "../../eslint-plugin/src/check/tool-words.ts";
import type { CheckedTool } from "../../eslint-plugin/src/server/protocol.ts";
import { plain } from "./words.ts";

/** One line about a tool, in the tree and in the list behind its lens. */
export interface Detail {
  /** Short enough for a narrow side bar. */
  readonly label: string;
  /** One of our messages, with the user's text between backticks. */
  readonly meaning: string;
  readonly icon: ThemeIcon;
  readonly at?: Location;
}

const WARNING = new ThemeIcon("warning", new ThemeColor("problemsWarningIcon.foreground"));
const ICONS = {
  error: new ThemeIcon("error", new ThemeColor("problemsErrorIcon.foreground")),
  warn: WARNING,
  yes: new ThemeIcon("pass", new ThemeColor("testing.iconPassed")),
  no: WARNING,
  unknown: new ThemeIcon("question"),
  readOnly: new ThemeIcon("eye"),
  effect: new ThemeIcon("zap"),
};

const MEANINGS = {
  keyed: { yes: "a repeat is recognised", no: "a repeat acts again" },
  versioned: { yes: "it checks before it writes", no: "a change made meanwhile goes unnoticed" },
  structured: { yes: "it answers with data", no: "its answer does not say what changed" },
};

/** The worst that is true of a tool, in a word or two. */
export function stateOf(tool: CheckedTool): { icon: ThemeIcon; words: string } {
  const { findings, effects, untraced, isToolSet } = tool;
  const [lacking, unknown] = ["no", "unknown"].map((verdict) => QUALITIES.find((one) => tool[one] === verdict));
  if (findings.length > 0) {
    const level = findings.some((one) => one.level === "error") ? "error" : "warn";
    return { icon: ICONS[level], words: count(findings.length, "finding") };
  }
  if (lacking) return { icon: ICONS.no, words: `not ${lacking}` };
  if (isToolSet) return { icon: ICONS.unknown, words: "not looked into" };
  if (unknown || untraced.length > 0) return { icon: ICONS.unknown, words: "partly unknown" };
  return effects.length > 0 ? { icon: ICONS.yes, words: "no findings" } : { icon: ICONS.readOnly, words: "read-only" };
}

export const placeName = ({ uri, range }: Location): string =>
  plain(`${posix.basename(Uri.parse(uri).path)}:${range.start.line + 1}`);

export function detailsOf(tool: CheckedTool): Detail[] {
  const findings = tool.findings.map(({ rule, level, message, at }): Detail => {
    return { label: rule, meaning: message, icon: ICONS[level], at };
  });
  const calls = [
    ...tool.effects.map(({ label, does, at }) => ({ label, at, icon: ICONS.effect, meaning: `an effect: ${does}` })),
    ...tool.untraced.map(({ label, at }) => ({ label, at, icon: ICONS.unknown, meaning: "not traced" })),
  ].map((call) => ({ ...call, label: plain(shortened(call.label)) }));
  if (calls.length === 0)
    return [...findings, { label: "Read-only", meaning: "every call was traced", icon: ICONS.readOnly }];
  const verdicts = QUALITIES.flatMap((quality): Detail[] => {
    const verdict = tool[quality];
    if (verdict === "n/a") return [];
    if (verdict === "unknown")
      return [{ label: `Unknown if ${quality}`, meaning: "the code in sight does not tell", icon: ICONS.unknown }];
    const label = verdict === "no" ? `Not ${quality}` : quality.charAt(0).toUpperCase() + quality.slice(1);
    return [{ label, meaning: MEANINGS[quality][verdict], icon: ICONS[verdict] }];
  });
  return [...findings, ...calls, ...verdicts];
}

/** The arguments of `vscode.open` and `showTextDocument`. */
export function opening({ uri, range: { start } }: Location): [Uri, { selection: Range }] {
  return [Uri.parse(uri), { selection: new Range(start.line, start.character, start.line, start.character) }];
}
