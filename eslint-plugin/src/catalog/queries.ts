import type { Slot } from "./slots.ts";
import type { Dialect, SqlDialect } from "./store-facts.ts";

// How query builders and drivers spell the parts of a query.

/** How a filter tests a column. */
export type Comparison = "equal" | "order" | "list" | "unequal";

/** The operators, as a key, a method, a function or a string. Any other tests for equality. */
export const COMPARISONS: readonly (readonly [Comparison, RegExp])[] = [
  ["unequal", /^(\$?(not|notIn|notInArray|whereNot(In)?|ne|neq|nin)|not in|is distinct( from)?|!=|<>)$/i],
  ["list", /^(\$?in|inArray|whereIn|= ?any)$/i],
  ["order", /^(\$?[lg]te?|(Less|More)Than\w*|[<>]=?)$/i],
];

/** Links and options by which an insert does nothing where the row exists. */
export const SKIPS_DUPLICATES = /^(onConflictDoNothing|doNothing|ignore|skipDuplicates)$/;

/** Options by which a key is set only if it still has some value. */
export const SETS_IF_EQUAL = /^(IFEQ|etagMatches)$/i;

/** The methods of a write that may have a condition. */
export const MAY_WRITE =
  /^(update\w*|delete\w*|destroy|replaceOne|findOneAnd\w+|query|execute|run|exec|fetch|\$executeRaw|sql|set(nx|NX)?)$/;

/** What the code around such a write then names. */
export const MAY_BE_CONDITIONAL =
  /version\b|revision|__v\b|if-match|^watch$|^expected[A-Z]|\bwhere\b|^eq$|updateOne|\bNX\b|^setnx$/i;

/** A write throws when it matches nothing if its chain has a link for each pattern of one of these lists. */
export const THROWS_ON_MISS: readonly (readonly RegExp[])[] = [
  [/^orFail$/],
  [/^returning/, /OrThrow$/],
  [/^single$/, /^throwOnError$/],
];

/** Members of a write's result that are the same whether or not it matched. */
export const SILENT_IN_RESULT = /^(acknowledged|command)$/;

/** Calls that run several writes, and give all their results. */
export const GATHERS = /^(all|allSettled|\$transaction|batch)$/;

interface DialectFacts {
  /** At the default level, two transactions can both read before either writes. */
  readonly readsCommitted?: true;
  /** An update is a text, with tables of the names and the values in it. */
  readonly updateExpression?: { readonly text: Slot; readonly names: Slot; readonly values: Slot };
  /** An object whose keys are the fields that an update adds to. */
  readonly increments?: Slot;
  /** A column is named as a member of its table. */
  readonly hasColumnObjects?: true;
  /** Members of a write's result that tell whether it matched only if the query has this link or option. */
  readonly tellsOnlyWith?: Readonly<Record<string, string>>;
  /** What a write throws when its condition fails, in a message's words. */
  readonly conflictError?: string;
  /** A query is sent by a link with such a name, and not by an `await`. */
  readonly runsOnlyBy?: RegExp;
  /** A write takes the columns to return as its last argument, and then gives rows and no count. */
  readonly takesColumnsToReturn?: true;
  /** An `update` gives a list that starts with its count. */
  readonly countsInList?: true;
  /** A column of floats equals no number that it has given out. */
  readonly roundsFloats?: true;
  /** PostgreSQL's own SQL. */
  readonly isPostgres?: true;
  /** The client may turn a column's name into another. */
  readonly mayRenameColumns?: true;
}

const readsCommitted = true;

const DIALECTS: Partial<Record<Dialect, DialectFacts>> = {
  pg: { readsCommitted, isPostgres: true },
  "postgres.js": { readsCommitted, isPostgres: true, mayRenameColumns: true },
  mysql: { readsCommitted, roundsFloats: true },
  prisma: { readsCommitted, conflictError: "an error with the code P2025" },
  kysely: { readsCommitted, runsOnlyBy: /^execute/ },
  knex: { readsCommitted, takesColumnsToReturn: true },
  sequelize: { countsInList: true },
  drizzle: { readsCommitted, hasColumnObjects: true },
  mongodb: { increments: "1.$inc" },
  dynamodb: {
    conflictError: "a `ConditionalCheckFailedException`",
    updateExpression: {
      text: "0.UpdateExpression",
      names: "0.ExpressionAttributeNames",
      values: "0.ExpressionAttributeValues",
    },
  },
  supabase: {
    tellsOnlyWith: { error: "single", status: "single", statusText: "single", data: "select", count: "count" },
  },
};

export const factsOfDialect = ({ dialect }: { dialect?: Dialect | undefined }): DialectFacts =>
  (dialect && DIALECTS[dialect]) ?? {};

export const isPostgres = (dialect: Dialect): dialect is SqlDialect => DIALECTS[dialect]?.isPostgres === true;

/** What makes a batch of commands, which are sent together later. */
export const STARTS_BATCH = /^(multi|pipeline)$/;
