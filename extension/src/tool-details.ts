import { posix } from "node:path";
import { Range, ThemeColor, ThemeIcon, Uri } from "vscode";
import type { Location } from "vscode-languageclient/node";
import { QUALITIES, shortened } from "../../eslint-plugin/src/check/tool-words.ts";
import type { ToolEntry } from "../../eslint-plugin/src/server/protocol.ts";
import { plain } from "./words.ts";

/** One line about a tool, in the tree and in the list behind its lens. */
export interface Detail {
  readonly label: string;
  readonly description?: string;
  readonly icon: ThemeIcon;
  readonly at?: Location;
}

const ICONS = {
  yes: new ThemeIcon("pass", new ThemeColor("testing.iconPassed")),
  no: new ThemeIcon("warning", new ThemeColor("problemsWarningIcon.foreground")),
  unknown: new ThemeIcon("question"),
  readOnly: new ThemeIcon("eye"),
  effect: new ThemeIcon("zap"),
};

const MEANINGS = {
  keyed: { yes: "a repeat is recognised", no: "a repeat acts again" },
  versioned: { yes: "it checks before it writes", no: "a change made meanwhile goes unnoticed" },
  structured: { yes: "it answers with data", no: "its answer does not say what changed" },
};

export function iconOf(tool: ToolEntry): ThemeIcon {
  const verdicts = QUALITIES.map((quality) => tool[quality]);
  const worst = (["no", "unknown", "yes"] as const).find((verdict) => verdicts.includes(verdict));
  return ICONS[worst ?? (tool.effects.length > 0 ? "effect" : "readOnly")];
}

export function detailsOf(tool: ToolEntry): Detail[] {
  const calls = [
    ...tool.effects.map(({ label, does, at }) => ({ label, at, icon: ICONS.effect, kind: does })),
    ...tool.untraced.map(({ label, at }) => ({ label, at, icon: ICONS.unknown, kind: "not traced" })),
  ];
  if (calls.length === 0) return [{ label: "Read-only", description: "every call was traced", icon: ICONS.readOnly }];
  const verdicts = QUALITIES.flatMap((quality): Detail[] => {
    const verdict = tool[quality];
    if (verdict === "n/a") return [];
    if (verdict === "unknown") return [{ label: `Unknown if ${quality}`, icon: ICONS.unknown }];
    const label = verdict === "no" ? `Not ${quality}` : quality.charAt(0).toUpperCase() + quality.slice(1);
    return [{ label, description: MEANINGS[quality][verdict], icon: ICONS[verdict] }];
  });
  return [
    ...calls.map(({ label, at, icon, kind }) => {
      const place = `${posix.basename(Uri.parse(at.uri).path)}:${at.range.start.line + 1}`;
      return { label: plain(shortened(label)), description: plain(`${kind}, ${place}`), icon, at };
    }),
    ...verdicts,
  ];
}

/** The arguments of `vscode.open` and `showTextDocument`. */
export function opening({ uri, range: { start } }: Location): [Uri, { selection: Range }] {
  return [Uri.parse(uri), { selection: new Range(start.line, start.character, start.line, start.character) }];
}
