import { DiagnosticSeverity, Range, type Diagnostic, type Location } from "vscode-languageserver";
import type { Place } from "../analysis/source.ts";
import type { Problem } from "../check/check-file.ts";
import { rulePageUrl } from "../package-info.ts";
import { withoutPrefix } from "../project/config.ts";
import { lineStarts } from "../project/lines.ts";
import type { ParseError } from "../project/parse.ts";
import type { Inspection } from "./inspect.ts";
import { rangeOf } from "./locations.ts";
import { SOURCE } from "./protocol.ts";

/** Gives nothing for a place that has been deleted since. */
type LocateNow = (place: Place) => Location | undefined;

export function diagnosticsOf(
  { problems, failure }: Pick<Inspection, "problems" | "failure">,
  locate: LocateNow,
): Diagnostic[] {
  return [...(failure ? [aboutFile(failure)] : []), ...problems.flatMap((one) => diagnosticOf(one, locate) ?? [])];
}

export function diagnosticOf({ ruleId, level, message, finding }: Problem, locate: LocateNow): Diagnostic | undefined {
  const range = locate(finding.place)?.range;
  const code = withoutPrefix(ruleId);
  return (
    range && {
      range,
      severity: level === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      source: SOURCE,
      code,
      codeDescription: { href: rulePageUrl(code) },
      message,
      relatedInformation: finding.related.flatMap((step) => {
        const location = locate(step);
        return location ? { location, message: step.message } : [];
      }),
    }
  );
}

function aboutFile(message: string, range = Range.create(0, 0, 0, 0)): Diagnostic {
  return { range, severity: DiagnosticSeverity.Warning, source: SOURCE, message };
}

export function notChecked({ message, text, line, column }: ParseError): Diagnostic {
  if (text === undefined) return aboutFile(message);
  const file = { text };
  const start = (lineStarts(file)[line - 1] ?? 0) + column - 1;
  return aboutFile(`This file was not checked. ${message}`, rangeOf({ file, start, end: start }));
}
