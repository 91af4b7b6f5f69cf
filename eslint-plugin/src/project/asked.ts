/** The questions that a check has put to the project's index, each with its answer as text. It keeps no tree alive. */
export type Asked = Map<string, { readonly ask: () => unknown; readonly answer: string }>;

export function askAndNote<T>(asked: Asked, key: string, ask: () => T): T {
  const answer = ask();
  if (!asked.has(key)) asked.set(key, { ask, answer: JSON.stringify(answer) });
  return answer;
}

/** Whether a file that the check never read has since come to matter to it, or has ceased to. */
export const hasNewAnswer = (asked: Asked | undefined): boolean =>
  [...(asked?.values() ?? [])].some(({ ask, answer }) => JSON.stringify(ask()) !== answer);
