import type { Slot } from "./types.ts";

// What the catalog says about stores and their conditional writes.

/** The writers of native preconditions in `fixes/`. */
export type Dialect = "prisma" | "drizzle" | "kysely" | "knex" | "pg" | "mongodb" | "supabase" | "s3" | "firestore";

export interface CallStoreFacts {
  /** Filling one of these makes the write conditional. */
  readonly precondition?: readonly Slot[];
  /**
   * For a write that can match nothing: the member of its result that counts the matches (empty for the result
   * itself), or null where the result does not say.
   */
  readonly count?: string | null;
  /** A read's data is this member of its result. Null where the result is not plain data. */
  readonly data?: string | null;
}

export interface SdkStoreFacts {
  readonly dialect?: Dialect;
  /** Its store exists to be shared by concurrent runs, so any code that uses it can be raced. */
  readonly isSharedByRuns?: true;
  /** People change its records by hand, so a lock in the code protects nothing. */
  readonly isEditedByPeople?: true;
}
