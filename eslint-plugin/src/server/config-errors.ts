import { basename } from "node:path";
import { findNodeAtLocation, parseTree, type ParseError } from "jsonc-parser";
import { DiagnosticSeverity, Range, type Diagnostic } from "vscode-languageserver";
import { BASELINE_NAME, parseBaseline } from "../project/baseline.ts";
import { ConfigError } from "../project/config-error.ts";
import { CONFIG_NAME, parseConfig } from "../project/config.ts";
import { rules } from "../rules/index.ts";
import { rangeOf } from "./locations.ts";
import { SOURCE } from "./protocol.ts";

export const RULE_NAMES = rules.map(({ name }) => name);

export const isConfigFile = (path: string): boolean => [CONFIG_NAME, BASELINE_NAME].includes(basename(path));

/** What is wrong with the text of a configuration or a baseline, if anything is. */
export function errorIn(path: string, text: string, bothSides = false): ConfigError | undefined {
  try {
    if (basename(path) === BASELINE_NAME) parseBaseline(path, text, bothSides);
    else parseConfig(path, text, RULE_NAMES);
    return undefined;
  } catch (error) {
    if (error instanceof ConfigError) return error;
    throw error;
  }
}

export const diagnosticOfError = (error: ConfigError, text: string): Diagnostic => ({
  range: rangeOfError(error, text),
  severity: DiagnosticSeverity.Error,
  source: SOURCE,
  message: `${error.reason.replace(/\.?$/, ".")} Until this is mended, ${meanwhile(error, text)}.`,
});

function meanwhile({ path, place }: ConfigError, text: string): string {
  if (basename(path) !== BASELINE_NAME) return "the default settings hold";
  return place && !errorIn(path, text, true) ? "the findings of both sides are accepted" : "no finding is accepted";
}

function rangeOfError({ place }: ConfigError, text: string): Range {
  if (place && "line" in place) {
    const line = place.line - 1;
    return Range.create(line, 0, line, text.split(/\r?\n/)[line]?.length ?? 0);
  }
  const mistakes: ParseError[] = [];
  const root = parseTree(text, mistakes, { disallowComments: true });
  // A value that is missing is pointed out at the nearest thing around it.
  const [keys, isName] = [place?.keys ?? [], place?.isName];
  const value = keys
    .map((_, at) => root && findNodeAtLocation(root, keys.slice(0, at + 1)))
    .findLast((node) => node !== undefined);
  const { offset = 0, length = 0 } = (isName ? value?.parent?.children?.[0] : value) ?? mistakes[0] ?? root ?? {};
  return rangeOf({ file: { text }, start: offset, end: offset + length });
}
