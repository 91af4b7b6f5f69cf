import type { Place } from "../analysis/source.ts";
import type { Consequence } from "../catalog/types.ts";
import type { CheckResult, Problem } from "../check/check-file.ts";
import type { CoveredFile } from "../check/coverage.ts";
import { unusedDirectives } from "../check/directives.ts";
import { editable, type Obstacle } from "../check/edits.ts";
import { describeFailure } from "../check/failure.ts";
import type { Reach } from "../check/identity.ts";
import type { Fix } from "../fixes/fix.ts";
import { positionAt, type Position } from "../project/lines.ts";
import type { ParseError, ParsedFile } from "../project/parse.ts";

// Reports are plain data, so that keeping them does not keep syntax trees alive.

export interface RelatedLocation extends Position {
  readonly filePath: string;
  readonly message: string;
}

export interface Message extends Position {
  /** Null when the file could not be checked, and for an unused comment. */
  readonly ruleId: string | null;
  /** The file could not be checked. */
  readonly isFatal?: true;
  /** A finding's fingerprint. */
  readonly id?: string;
  readonly isInBaseline?: boolean;
  readonly reach?: Reach;
  /** What has been added to a finding that an earlier commit had too. */
  readonly news?: readonly string[];
  readonly level: "error" | "warn";
  readonly message: string;
  readonly messageId?: string;
  readonly consequence?: Consequence | undefined;
  readonly end?: Position;
  readonly related: readonly RelatedLocation[];
  readonly fixes: readonly Fix[];
  /** Why a finding has no fix, and what to do by hand. */
  readonly refusal?: string;
  readonly justifications: readonly string[];
}

export interface FileReport extends CoveredFile {
  readonly messages: readonly Message[];
  readonly suppressed: readonly Message[];
  /** Kept only when a message shows it or a fix spans it. */
  readonly text?: string;
}

type Offer = Pick<Message, "fixes" | "refusal">;

interface ReportOptions {
  readonly withUnusedDirectives?: boolean;
  readonly obstacle?: Obstacle;
}

export function reportOf(
  file: ParsedFile,
  result: CheckResult,
  { withUnusedDirectives, obstacle = () => undefined }: ReportOptions,
): FileReport {
  let { failure } = result;

  function offered({ finding }: Problem): Offer {
    try {
      const { fixes, refused } = editable(finding.repair(), file.path, obstacle);
      return { fixes, refusal: refused };
    } catch (error) {
      failure ??= describeFailure(error);
      return { fixes: [] };
    }
  }

  function toMessage(problem: Problem, offer: Offer): Message {
    const { finding, ...said } = problem;
    const { messageId, consequence, place } = finding;
    const related = finding.related.map((step) => ({
      filePath: step.file.path,
      ...startOf(step),
      message: step.message,
    }));
    const end = positionAt(file, place.end);
    return { ...said, messageId, consequence, ...startOf(place), end, related, ...offer };
  }

  const messages = result.problems.map((problem) => toMessage(problem, offered(problem)));
  const suppressed = result.suppressed.map((problem) =>
    toMessage(problem, problem.isInBaseline ? { fixes: [] } : offered(problem)),
  );
  if (withUnusedDirectives && !failure) {
    messages.push(...unusedDirectiveMessages(file, result));
    messages.sort((a, b) => a.line - b.line || a.column - b.column);
  }
  if (failure) messages.unshift(fatalMessage({ message: failure, line: 1, column: 1 }));
  const needsText = messages.length > 0 || suppressed.some(({ fixes }) => fixes.length > 0);
  return { path: file.path, messages, suppressed, text: needsText ? file.text : undefined, coverage: result.coverage };
}

export function reportOfUnparsed(path: string, error: ParseError): FileReport {
  return { path, messages: [fatalMessage(error)], suppressed: [], text: error.text };
}

export function countLevel(reports: readonly FileReport[], level: Message["level"]): number {
  return reports.flatMap(({ messages }) => messages).filter((message) => message.level === level).length;
}

export const isUnread = ({ messages }: FileReport): boolean => messages.some(({ isFatal }) => isFatal);

const WORST_FIRST: readonly Consequence[] = ["money", "message", "record", "file"];

/** A file that could not be checked comes before all, and a finding with no effect of its own counts as a record's. */
const rankOf = ({ isFatal, consequence = "record" }: Message): number =>
  isFatal ? -1 : WORST_FIRST.indexOf(consequence);

export const worstFirst = (reports: readonly FileReport[]): { report: FileReport; message: Message }[] =>
  reports
    .flatMap((report) => report.messages.map((message) => ({ report, message })))
    .sort((a, b) => rankOf(a.message) - rankOf(b.message));

const OF_NO_RULE = { ruleId: null, level: "error", related: [], fixes: [], justifications: [] } as const;

function fatalMessage({ message, line, column }: Position & { message: string }): Message {
  return { ...OF_NO_RULE, isFatal: true, message, line, column };
}

function unusedDirectiveMessages(file: ParsedFile, { suppressed }: CheckResult): Message[] {
  const found = suppressed.map(({ ruleId, finding }) => ({ ruleId, offset: finding.place.start }));
  return unusedDirectives(file, found).map(({ comment, ruleId }) => ({
    ...OF_NO_RULE,
    message: `Unused eslint-disable directive (no problems were reported from '${ruleId}').`,
    ...positionAt(file, comment.start),
    end: positionAt(file, comment.end),
  }));
}

function startOf({ file, start }: Place): Position {
  return positionAt(file, start);
}
