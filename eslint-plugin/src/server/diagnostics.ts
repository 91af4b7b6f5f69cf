import { DiagnosticSeverity, Range, type Diagnostic, type Location } from "vscode-languageserver";
import type { Place } from "../analysis/source.ts";
import type { Problem } from "../check/check-file.ts";
import { rulePageUrl } from "../package-info.ts";
import { withoutPrefix } from "../project/config.ts";
import type { Inspection } from "./inspect.ts";
import { SOURCE } from "./protocol.ts";

/** Gives nothing for a place that has been deleted since. */
type LocateNow = (place: Place) => Location | undefined;

export function diagnosticsOf({ problems, failure }: Inspection, locate: LocateNow): Diagnostic[] {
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

export function aboutFile(message: string, severity: DiagnosticSeverity = DiagnosticSeverity.Warning): Diagnostic {
  return { range: Range.create(0, 0, 0, 0), severity, source: SOURCE, message };
}
