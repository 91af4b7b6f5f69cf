import { sep } from "node:path";
import { pathToFileURL } from "node:url";
import { describeFix, editsOf } from "../../check/edits.ts";
import { version } from "../../package-info.ts";
import { RULE_PREFIX } from "../../project/config.ts";
import { positionAt, type Position } from "../../project/lines.ts";
import { rules } from "../../rules/index.ts";
import { coverageLines, type Outcome } from "../outcome.ts";
import type { FileReport, Message } from "../report.ts";
import { rulePage } from "../rule-page.ts";
import { printableJson } from "../terminal.ts";
import { fingerprintInRepository, pathInRepository, repositoryRoot } from "./repository.ts";

const ROOT = "%SRCROOT%";
const LEVELS = { error: "error", warn: "warning" } as const;

// Messages that belong to no rule are results too: a code host does not show a tool's notifications.
const UNCHECKED_FILE = `${RULE_PREFIX}unchecked-file`;
const UNUSED_DIRECTIVE = `${RULE_PREFIX}unused-disable-directive`;

/** SARIF 2.1.0. */
export function formatSarif({ reports, coverage }: Outcome): string {
  const descriptors = [
    ...rules.map(({ name, level, description }) =>
      descriptorOf(RULE_PREFIX + name, level, description, rulePage(name)),
    ),
    descriptorOf(UNCHECKED_FILE, "error", "A file could not be read, parsed or analysed"),
    descriptorOf(UNUSED_DIRECTIVE, "error", "A comment disables a rule that reports nothing there"),
  ];
  const results = reports.flatMap((report) =>
    report.messages.map((message) => {
      const ruleId = message.ruleId ?? (message.isFatal ? UNCHECKED_FILE : UNUSED_DIRECTIVE);
      return { ruleId, ruleIndex: descriptors.findIndex(({ id }) => id === ruleId), ...resultOf(report, message) };
    }),
  );
  const notes = coverageLines(coverage).map((line, at) => ({
    level: at === 0 ? "note" : "warning",
    message: plain(line),
  }));
  const run = {
    tool: { driver: { name: "Surefoot", semanticVersion: version, rules: descriptors } },
    originalUriBaseIds: { [ROOT]: { uri: pathToFileURL(repositoryRoot() + sep).href } },
    columnKind: "utf16CodeUnits",
    newlineSequences: ["\r\n", "\r", "\n", "\u2028", "\u2029"],
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: notes }],
    properties: { coverage },
    results,
  };
  return printableJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

type Descriptor = { readonly id: string } & Record<string, unknown>;

function descriptorOf(id: string, level: Message["level"], summary: string, page = `${summary}.`): Descriptor {
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary}.` },
    help: { text: withoutPlaceholders(page), markdown: page },
    defaultConfiguration: { level: LEVELS[level] },
    properties: { tags: ["reliability"] },
  };
}

function resultOf({ path }: FileReport, message: Message): object {
  const own = locationOf(path, message, message.end);
  const steps = message.related.map((step) => ({ ...locationOf(step.filePath, step), message: plain(step.message) }));
  const fixes = message.fixes.map((fix) => ({
    description: plain(describeFix(fix)),
    artifactChanges: fix.files.map((part) => ({
      artifactLocation: artifactOf(part.file.path),
      replacements: editsOf(part).map(({ start, end, text }) => ({
        deletedRegion: regionOf(positionAt(part.file, start), positionAt(part.file, end)),
        insertedContent: { text },
      })),
    })),
  }));
  const flow = { threadFlows: [{ locations: steps.map((location) => ({ location })) }] };
  return {
    level: LEVELS[message.level],
    message: plain(message.message),
    locations: [own],
    partialFingerprints: { "surefoot/v1": fingerprintInRepository(path, message) },
    ...(steps.length > 0 && {
      relatedLocations: steps.map((step, at) => ({ id: at + 1, ...step })),
      codeFlows: [flow],
    }),
    ...(fixes.length > 0 && { fixes }),
  };
}

const withoutPlaceholders = (text: string): string => text.replace(/[{}]/g, "$&$&");

/** In a message, brackets would make a link. */
const plain = (text: string): { text: string } => ({ text: withoutPlaceholders(text.replace(/[\\[\]]/g, "\\$&")) });

function locationOf(path: string, start: Position, end?: Position): object {
  return { physicalLocation: { artifactLocation: artifactOf(path), region: regionOf(start, end) } };
}

function regionOf({ line, column }: Position, end?: Position): object {
  return { startLine: line, startColumn: column, endLine: end?.line, endColumn: end?.column };
}

function artifactOf(path: string): object {
  const steps = pathInRepository(path);
  if (steps === undefined) return { uri: pathToFileURL(path).href };
  return { uri: steps.split("/").map(encodeURIComponent).join("/"), uriBaseId: ROOT };
}
