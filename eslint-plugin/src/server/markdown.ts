// Users' names and strings go into Markdown only through these.

const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu;

export const oneLine = (text: string): string => text.replace(UNPRINTABLE, " ");

export const escaped = (text: string): string => oneLine(text).replace(/[!-/:-@[-`{-~]/g, "\\$&");

export function code(text: string): string {
  const line = oneLine(text);
  const longestRun = (line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  return /^[` ]|[` ]$|^$/.test(line) ? `${fence} ${line} ${fence}` : fence + line + fence;
}

/** One of our messages, in which the user's text stands between backticks. */
export const prose = (message: string): string =>
  message
    .split(/`([^`]+)`/)
    .map((part, at) => (at % 2 === 1 ? code(part) : part.replace(/[^\s\w.,;']|_/g, escaped)))
    .map(oneLine)
    .join("");

/** The same message for where an editor renders no Markdown, and would show the backticks. */
export const withQuotes = (message: string): string => message.replace(/`([^`]+)`/g, "‘$1’");

export const link = (label: string, uri: string): string =>
  `[${escaped(label)}](${uri.replace(/[()\s<>]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;

/** For notifications, where VS Code makes a link of `[a](command:b)` and knows no escape. */
export const withoutLinks = (text: string): string => oneLine(text).replaceAll("](", "] (");
