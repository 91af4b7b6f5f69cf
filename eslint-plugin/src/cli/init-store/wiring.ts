import type { Server } from "./clients.ts";
import type { Settings } from "./settings.ts";

export const STORE_KINDS = ["postgres", "redis", "file", "none"] as const;
export type StoreKind = (typeof STORE_KINDS)[number];

export interface StoreOptions {
  readonly schema?: string;
  readonly acceptDataLoss?: boolean;
}

export interface FileChange {
  readonly path: string;
  /** Absent for a new file. */
  readonly before?: string;
  readonly after: string;
}

/** One way to give a program its store. */
export interface Wiring {
  readonly kind: Server | "file";
  /** What it is and why: "PostgreSQL, through your pg Pool in lib/db.ts". */
  readonly description: string;
  /** The file that gains the `configure` call. */
  readonly path: string;
  /** For a new module: the file whose style it takes. */
  readonly beside?: string;
  /** What that file imports, besides the runtime. */
  readonly packages: readonly string[];
  readonly settings: Settings;
  /** What the user must know or do. */
  readonly caveat?: string;
  changes(options: StoreOptions): FileChange[];
}

/** The second argument of a store's function, with its comma. */
export function optionsCode({ schema, acceptDataLoss }: StoreOptions, quote: string): string {
  const entries = [schema && `schema: ${quote}${schema}${quote}`, acceptDataLoss && "acceptDataLoss: true"].filter(
    Boolean,
  );
  return entries.length > 0 ? `, { ${entries.join(", ")} }` : "";
}
