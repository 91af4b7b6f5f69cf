/** What to tell the user when the analysis of their file throws. */
export function describeFailure(error: unknown): string {
  if (error instanceof RangeError && /call stack/.test(error.message)) return "The code is nested too deeply to check.";
  return `Surefoot could not check this file, through a fault of its own: ${String(error)}`;
}
