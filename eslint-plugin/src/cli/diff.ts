import { FILE_HEADERS_ONLY, createTwoFilesPatch } from "diff";
import { colors, printable, shownPath } from "./terminal.ts";

/** A unified diff that `git apply` takes, unless the code holds something that `printable` replaces. */
export function formatDiff(path: string, before: string, after: string): string {
  const name = shownPath(path).replace(/^\//, "");
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, options);
  // Odd items are the line ends, which stay as they are.
  return patch
    .split(/(\r?\n)/)
    .map((part, index) => (index % 2 === 1 ? part : colour(printable(part))))
    .join("");
}

function colour(line: string): string {
  if (line.startsWith("+")) return colors.green(line);
  if (line.startsWith("-")) return colors.red(line);
  return line.startsWith("@@") ? colors.cyan(line) : line;
}
