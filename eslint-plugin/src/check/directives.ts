import { ConfigCommentParser } from "@eslint/plugin-kit";
import { LEVELS, RULE_PREFIX, withoutPrefix, type Level } from "../project/config.ts";
import { positionAt } from "../project/lines.ts";
import type { Comment, ParsedFile } from "../project/parse.ts";

interface Directive {
  readonly comment: Comment;
  readonly label: string;
  readonly value: string;
  readonly justification: string;
}

const parser = new ConfigCommentParser();

/** The levels that `eslint surefoot/NAME: LEVEL` comments set, by rule name. As in ESLint, the first one counts. */
export function inlineLevels(comments: readonly { type: string; value: string }[]): Map<string, Level> {
  const levels = new Map<string, Level>();
  for (const { type, value } of comments) {
    if (type !== "Block" || !value.includes(RULE_PREFIX)) continue;
    const directive = parser.parseDirective(value);
    if (directive?.label !== "eslint") continue;
    const parsed = parser.parseJSONLikeConfig(directive.value);
    for (const [id, setting] of Object.entries(parsed.ok ? parsed.config : {})) {
      const severity: unknown = Array.isArray(setting) ? setting[0] : setting;
      const level = LEVELS.find((level, number) => severity === level || severity === number);
      if (level && id.startsWith(RULE_PREFIX) && !levels.has(withoutPrefix(id))) levels.set(withoutPrefix(id), level);
    }
  }
  return levels;
}

/** The reasons given by the `eslint-disable` comments that silence a rule at an offset; none if it is not silenced. */
export const justificationsAt = (file: ParsedFile, ruleId: string, offset: number): string[] =>
  directivesSilencing(file, ruleId, offset).map(({ justification }) => justification);

export interface UnusedDirective {
  readonly comment: Comment;
  readonly ruleId: string;
}

/** Each of our rules that a comment disables by name, although it has no finding there. */
export function unusedDirectives(
  file: ParsedFile,
  found: readonly { ruleId: string; offset: number }[],
): UnusedDirective[] {
  const used = new Set(
    found.flatMap(({ ruleId, offset }) =>
      directivesSilencing(file, ruleId, offset).map(({ comment }) => `${comment.start} ${ruleId}`),
    ),
  );
  return directivesOf(file).flatMap(({ comment, label, value }) => {
    const disables =
      /^eslint-disable-(next-)?line$/.test(label) || (label === "eslint-disable" && comment.type === "Block");
    return Object.keys(disables ? parser.parseListConfig(value) : {})
      .filter((ruleId) => ruleId.startsWith(RULE_PREFIX) && !used.has(`${comment.start} ${ruleId}`))
      .map((ruleId) => ({ comment, ruleId }));
  });
}

function directivesSilencing(file: ParsedFile, ruleId: string, offset: number): Directive[] {
  const lineOf = (offset: number): number => positionAt(file, offset).line;
  const line = lineOf(offset);
  let inForce: Directive[] = [];
  const onLine: Directive[] = [];
  for (const directive of directivesOf(file)) {
    const { comment, label, value } = directive;
    const named = Object.keys(parser.parseListConfig(value));
    if (named.length > 0 && !named.includes(ruleId)) continue;
    if (label === "eslint-disable-line") {
      if (lineOf(comment.start) === line && lineOf(comment.end) === line) onLine.push(directive);
    } else if (label === "eslint-disable-next-line") {
      if (lineOf(comment.end) + 1 === line) onLine.push(directive);
    } else if (comment.type === "Block" && comment.start <= offset) {
      if (label === "eslint-disable") inForce.push(directive);
      if (label === "eslint-enable") inForce = [];
    }
  }
  return [...inForce, ...onLine];
}

const directivesByFile = new WeakMap<ParsedFile, Directive[]>();

function directivesOf(file: ParsedFile): Directive[] {
  let directives = directivesByFile.get(file);
  if (!directives) {
    directives = file.comments.flatMap((comment) => {
      const directive = comment.value.includes("eslint-") ? parser.parseDirective(comment.value) : undefined;
      return directive ? [{ comment, ...directive }] : [];
    });
    directivesByFile.set(file, directives);
  }
  return directives;
}
