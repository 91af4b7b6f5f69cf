import { MarkupKind, type Hover, type Location } from "vscode-languageserver";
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
import type { ExplainParams } from "./protocol.ts";

export function hover(
  document: OpenDocument,
  { position, showsChain }: ExplainParams,
  context: ActionContext,
): Hover | null {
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
  const explained = problems.map((one) =>
    [...(showsChain ? [] : explainFault(one, context)), ...explainCure(one, context)].join("\n\n"),
  );
  const sections = [...(key ? [explainKey(key)] : []), ...explained];
  return {
    range: document.rangeOf(place),
    contents: { kind: MarkupKind.Markdown, value: sections.join("\n\n---\n\n") },
  };
}

function explainFault({ finding, message }: Problem, { workspace }: ActionContext): string[] {
  const steps = finding.related.map(
    (step, at) => `${at + 1}. ${prose(step.message)} ${linkTo(workspace.locate(step))}`,
  );
  return ["**What goes wrong here**", steps.join("\n") || prose(message)];
}

function explainCure(problem: Problem, { repairOf }: ActionContext): string[] {
  const name = withoutPrefix(problem.ruleId);
  const description = rules.find((rule) => rule.name === name)?.description ?? "";
  return [...explainRepair(repairOf(problem)), `${link(name, rulePageUrl(name))}: ${prose(description)}.`];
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
  ambient: "that of the `withIntentScope` around the call. Without one, this throws `MissingScopeError`.",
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
