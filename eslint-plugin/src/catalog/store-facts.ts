import type { Slot } from "./slots.ts";

// What the catalog says about stores and their conditional writes.

/** The stores whose condition is a token that the read gave. */
export type TokenDialect = "s3" | "firestore" | "cloud-storage" | "github" | "http";
/** The drivers that take the text of a statement. */
export type SqlDialect = "pg" | "postgres.js" | "mysql" | "sqlite" | "d1";
/** The writers of native preconditions in `fixes/`. */
export type Dialect =
  | TokenDialect
  | SqlDialect
  | "prisma"
  | "drizzle"
  | "kysely"
  | "knex"
  | "mongodb"
  | "supabase"
  | "dynamodb"
  | "sequelize"
  | "typeorm";

export interface CallStoreFacts {
  /** Filling one of these makes the write conditional. */
  readonly precondition?: readonly Slot[];
  /**
   * For a write that can match nothing: the member of its result that counts the matches (empty for the result
   * itself), or null where the result does not say. Without it, and without `refuses`, a conflict throws.
   */
  readonly count?: string | null;
  /** When its condition does not hold, it resolves to null, 0 or false. `always`: it needs no option to have one. */
  readonly refuses?: "always" | "ifAsked";
  /** A read's data is this member of its result. Null where the result is not plain data. */
  readonly data?: string | null;
  /** A `replace` that inserts, where the record in this slot has no id of its own. */
  readonly insertsNew?: Slot;
  /** It finds a record only by columns that have a unique index. */
  readonly byUniqueKey?: true;
  /** A read that counts or sums records. */
  readonly tallies?: true;
  /** A write that adds to what is stored in one step, so that it overwrites nothing. */
  readonly adds?: true;
  /** The platform lets no other write come between this one and the reads before it. */
  readonly isSerialised?: true;
}

export interface SdkStoreFacts {
  readonly dialect?: Dialect;
  readonly isFileSystem?: true;
  /** What it sends is work for a job, which may not have started when the call ends. */
  readonly isQueue?: true;
  /** A write with no filter saves a loaded record, and not a value under a key. */
  readonly savesEntities?: true;
  /** Its store exists to be shared by concurrent runs, so any code that uses it can be raced. */
  readonly isSharedByRuns?: true;
  /** People change its records by hand, so a lock in the code protects nothing. */
  readonly isEditedByPeople?: true;
}
