import { MarkupKind, type Hover, type Location, type Position } from "vscode-languageserver";
import { URI, Utils } from "vscode-uri";
import { analyse } from "../analysis/facts.ts";
import type { Repair } from "../fixes/fix.ts";
import { keyCoverageAt, type KeyCoverage } from "../inventory/key-coverage.ts";
import type { Problem } from "../check/check-file.ts";
import { shortened } from "../check/tool-words.ts";
import { rulePageUrl } from "../package-info.ts";
import { withoutPrefix } from "../project/config.ts";
import { rules } from "../rules/index.ts";
import type { ActionContext } from "./code-actions.ts";
import type { OpenDocument } from "./document.ts";
import { code, link, prose } from "./markdown.ts";

export function hover(document: OpenDocument, position: Position, context: ActionContext): Hover | null {
  const file = document.isSettled ? document.inspection?.checked?.file : undefined;
  if (!file) return null;
  const offset = document.offsetAt(position);
  const problems = (document.inspection?.problems ?? []).filter(
    ({ finding: { place } }) => place.start <= offset && offset <= place.end,
  );
  const view = context.workspace.project.viewFrom(file, document.inspection?.checked?.options.config.vocabulary);
  const key = analyse(file, view).answer((frame) => keyCoverageAt(frame, offset));
  const place = key?.place ?? problems[0]?.finding.place;
  if (!place) return null;
  const sections = [...(key ? [explainKey(key)] : []), ...problems.map((one) => explainProblem(one, context))];
  return {
    range: document.rangeOf(place),
    contents: { kind: MarkupKind.Markdown, value: sections.join("\n\n---\n\n") },
  };
}

function explainProblem(problem: Problem, { workspace, repairOf, isSurefootExtension }: ActionContext): string {
  const name = withoutPrefix(problem.ruleId);
  const steps = problem.finding.related.map(
    (step, at) => `${at + 1}. ${prose(step.message)} ${linkTo(workspace.locate(step))}`,
  );
  const description = rules.find((rule) => rule.name === name)?.description ?? "";
  const fault = ["**What goes wrong here**", steps.join("\n") || prose(problem.message)];
  const cure = [...explainRepair(repairOf(problem)), `${link(name, rulePageUrl(name))}: ${prose(description)}.`];
  // VS Code shows the finding's own chain just above, and little of a hover fits without scrolling.
  return (isSurefootExtension ? [...cure, ...fault] : [...fault, ...cure]).join("\n\n");
}

function explainRepair({ fixes, refused }: Repair): string[] {
  if (refused !== undefined) return [`**No fix:** ${prose(refused)}`];
  const [{ title, unsafe }] = fixes;
  return [`**Quick fix:** ${prose(title)}.`, ...(unsafe ? [`**Unsafe:** ${prose(unsafe)}`] : [])];
}

function linkTo({ uri, range: { start } }: Location): string {
  const line = start.line + 1;
  return link(`${Utils.basename(URI.parse(uri))}:${line}`, `${uri}#L${line},${start.character + 1}`);
}

const SCOPES = {
  forever: "none, on purpose. These values make the same key for ever.",
  ambient: "that of the `withIntentScope` around the call. Without one, two identical requests count as one.",
  unknown: "it could not be traced.",
};

function explainKey({ action, parameters, scope }: KeyCoverage): string {
  const quoted = (text: string): string => code(shortened(text));
  const covered = parameters.map(({ name, code: value }) => {
    if (name === undefined) return `- all of ${quoted(value)}`;
    return name === value ? `- ${quoted(name)}` : `- ${quoted(name)}: ${quoted(value)}`;
  });
  return [
    "**This key covers**",
    [`- the action ${quoted(action)}`, ...covered].join("\n"),
    `**Scope:** ${scope.kind === "given" ? `${quoted(scope.code)}. A new scope makes a new key.` : SCOPES[scope.kind]}`,
    "A request that differs only in something else gets the same key.",
  ].join("\n\n");
}
