export const EXIT_CLEAN = 0;
export const EXIT_ERRORS_FOUND = 1;
export const EXIT_WRONG_USE = 2;

/** Ends the command with its message and no stack trace. */
export class UsageError extends Error {}
