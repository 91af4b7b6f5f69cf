import { printable } from "../terminal.ts";

// Names, paths and messages come from the code under review. Escaping is not enough for them: a code host finds
// mentions, issue numbers and addresses after it has rendered the text, everywhere but in code.

/** Any text as inline code. */
export function code(text: string): string {
  const line = printable(text).replaceAll("\t", " ").trim() || " ";
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, space] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return fence + space + line + space + fence;
}

const MARKUP = /[\\*_~[\]<>&|@#$]|:\/\/|www\./;

/** A sentence of ours, in which the user's text stands between backticks. If some may lie outside them, all is code. */
export function prose(text: string): string {
  const parts = printable(text).split("`");
  const ours = parts.filter((_, at) => at % 2 === 0);
  const isPlain = parts.length % 2 === 1 && !ours.slice(1, -1).includes("") && !ours.some((part) => MARKUP.test(part));
  return isPlain ? parts.map((part, at) => (at % 2 === 1 ? code(part) : part)).join("") : code(text);
}

/** A comment on GitHub holds 65,536 characters, and a workflow may put two reports into one. */
const MAX_SECTION = 12_000;

/** A list under its heading, or nothing for an empty one. */
export function section(heading: string, items: readonly string[]): string[] {
  let length = 0;
  const shown = items.filter((item, at) => (length += item.length) <= MAX_SECTION || at === 0);
  const rest = items.length > shown.length ? [`And ${items.length - shown.length} more.`] : [];
  const list = [...shown, ...rest].map((item) => `- ${item.replaceAll("\n", "\n  ")}`);
  return items.length > 0 ? [`#### ${heading}`, list.join("\n")] : [];
}
