import type { AuditRecord } from "../decisions/audit-record.ts";
import { checkStore, chosenOnFirstUse, type Store } from "../stores/store.ts";
import { checkDuration, checkOptionalFunctions, checkOptionNames } from "./arguments.ts";
import { processWide } from "./process-wide.ts";

export interface Settings {
  /** Where the guards keep records and locks. There is no default. */
  store?: Store | undefined;
  /** Receives one record for each `guardDecision`. */
  audit?: ((record: AuditRecord) => unknown) | undefined;
  /** Receives the runtime's warnings. Default: `console.warn`. */
  warn?: ((message: string) => void) | undefined;
  /** How long a guard waits for its store before it gives an error. Default: 10 seconds. */
  storeTimeoutMs?: number | undefined;
}

let shared: Settings | undefined;

export function settings(): Settings {
  return (shared ??= processWide<Settings>("settings.v1", () => ({})));
}

/** Sets defaults for the whole process. A setting left out keeps its value; `undefined` resets it. */
export function configure(changes: Omit<Settings, "store"> & { store?: Store | (() => Store) | undefined }): void {
  checkOptionNames("The argument of configure", changes, ["store", "audit", "warn", "storeTimeoutMs"]);
  const store = typeof changes.store === "function" ? chosenOnFirstUse(changes.store) : changes.store;
  if (store !== undefined) checkStore(store);
  if (changes.storeTimeoutMs !== undefined) checkDuration("storeTimeoutMs", changes.storeTimeoutMs);
  checkOptionalFunctions({ audit: changes.audit, warn: changes.warn });
  Object.assign(settings(), changes, store && { store });
}
