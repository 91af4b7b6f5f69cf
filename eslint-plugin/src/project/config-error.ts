/** A line, counted from 1, or the way to a value in JSON. `isName` points at that value's name. */
export type ConfigPlace =
  { readonly line: number } | { readonly keys: readonly (string | number)[]; readonly isName?: boolean };

/** A file that steers the check cannot be used. */
export class ConfigError extends Error {
  constructor(
    readonly path: string,
    readonly reason: string,
    readonly place?: ConfigPlace,
  ) {
    super(`${path}: ${reason}`);
  }
}
