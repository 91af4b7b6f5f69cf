import { TOOL_CALL_WORDS } from "../../catalog/entry-points.ts";
import { attached } from "../attached.ts";
import { RUNS_ANY_TOOL } from "../heuristics/tools.ts";
import type { SourceFile, TextSearch } from "../source.ts";
import { codeOf } from "../syntax/comments.ts";
import { indexOf } from "../syntax/file-index.ts";
import { calleeName } from "../syntax/nodes.ts";
import { SPECS } from "./declared.ts";

// Which files may hand a function that is written elsewhere to a framework or a model, told from the catalog.

interface Sign extends TextSearch {
  /** The words of a package's name. */
  readonly imported?: readonly string[];
  /** What the name of the registering call may end in. */
  readonly callees?: readonly string[];
}

const wordsOf = (text: string): string[] => text.match(/\w{2,}/g) ?? [];

/** Spaces and comments. */
const GAP = String.raw`(?:\s|//.*\n|/\*(?:[^*]|\*(?!/))*\*/)*`;

const IN_DEFINITION = SPECS.filter(({ spec }) => spec.kind === "tool" && spec.at?.startsWith("0."));
const membersAt = (slots: readonly (string | undefined)[]): string[] => [
  ...new Set(slots.flatMap((slot) => /^0\.(\w+)$/.exec(slot ?? "")?.[1] ?? [])),
];

/** A member that is a shorthand, or whose value does not start so. */
const isOtherThan = (names: readonly string[], start: string): string =>
  String.raw`\b(?:${names.join("|")})${GAP}(?:[,}]|:(?!\s*(?:${start})))`;

/** A definition whose name, description and function are all written out is one handler's, and leads to no other. */
const NOT_WRITTEN_OUT = new RegExp(
  [
    isOtherThan(membersAt(IN_DEFINITION.map(({ spec }) => spec.at)), String.raw`async\b|function\b|\(|\w+\s*=>`),
    isOtherThan(
      ["description", ...membersAt(IN_DEFINITION.flatMap(({ spec }) => spec.name ?? []))],
      "[\"']|`[^`$]*`|z\\.",
    ),
    String.raw`[{,]${GAP}\.\.\.\w`,
  ].join("|"),
);

function signsOf(found: (typeof SPECS)[number]): Sign[] {
  const { sdk, spec } = found;
  if (!spec.call || spec.methodAt || (spec.kind !== "tool" && spec.kind !== "job")) return [];
  const callees = wordsOf(spec.call.source);
  const call = `(?:${callees.join("|")})${GAP}[(<]`;
  const patterns = [new RegExp(call), ...(IN_DEFINITION.includes(found) ? [NOT_WRITTEN_OUT] : [])];
  const byImport = sdk.packages.map((name) => ({
    imported: wordsOf(name),
    words: wordsOf(spec.at ?? ""),
    callees,
    patterns,
  }));
  return spec.distinctive
    ? [...byImport, { words: callees.slice(-1), callees, patterns: [new RegExp(`\\.${call}`)] }]
    : byImport;
}

const READS_NAME = new RegExp(String.raw`[a-z]_?[nN]ame\b|\.name\b|\bname${GAP}[,}:]`);

const LOOKS_UP = /[\w)\]]\[[a-z_]|\.(get|find)\(/;

const SIGNS: readonly Sign[] = [
  ...SPECS.flatMap(signsOf),
  // The AI SDK takes a plain object for a tool.
  ...["inputSchema", "parameters"].map((schema) => ({ words: ["execute", schema], patterns: [NOT_WRITTEN_OUT] })),
  ...TOOL_CALL_WORDS.map((word) => ({ words: [word], patterns: [READS_NAME] })),
  { words: [], patterns: [new RegExp(String.raw`\b${RUNS_ANY_TOOL.source.slice(1, -1)}\b`), LOOKS_UP] },
];

/** They see comments too, which can only make them pick more. `mayRegisterIn` has the last word. */
export const SEARCHES_FOR_REGISTRATIONS: readonly TextSearch[] = SIGNS.map(({ imported = [], words, patterns }) => ({
  words: [...imported, ...words],
  patterns,
}));

const ENDINGS = [...new Set(SIGNS.flatMap(({ callees = [] }) => callees))];
const ANY_ENDING = new RegExp(`(?:${ENDINGS.join("|")})$`);
const BY_ENDING = new Map(
  ENDINGS.map((end) => [end, SIGNS.filter(({ callees }) => callees?.some((one) => end.endsWith(one)))]),
);
const WITHOUT_CALL = SIGNS.filter(({ callees }) => !callees);
const ANY_FIRST_WORD = new RegExp(
  WITHOUT_CALL.map(({ words, patterns }) => words[0] ?? patterns?.[0]?.source).join("|"),
);

export const mayRegisterIn = attached((file: SourceFile): boolean => {
  const code = codeOf(file);
  const shows = ({ words, patterns = [] }: Sign): boolean =>
    words.every((word) => code.includes(word)) && patterns.every((pattern) => pattern.test(code));
  if (ANY_FIRST_WORD.test(code) && WITHOUT_CALL.some(shows)) return true;
  const endings = new Set(indexOf(file).calls.map((call) => ANY_ENDING.exec(calleeName(call) ?? "")?.[0] ?? ""));
  return [...endings].some((end) => BY_ENDING.get(end)?.some(shows));
});
