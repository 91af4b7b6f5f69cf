/** False for a version that is not known. */
export const isOlder = (version: string | undefined, than: string): boolean =>
  !!version && version.localeCompare(than, "en", { numeric: true }) < 0;
