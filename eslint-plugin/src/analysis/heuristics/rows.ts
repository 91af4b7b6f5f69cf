// What a store's result holds, where no schema is in sight.

/** Columns that each write raises: `version`, `lock_version`, but not `apiVersion`. */
export const VERSIONS = ["version", "lockVersion", "lock_version", "rowVersion", "row_version"];

/** A query that gives one record: `.findUnique(`, `.first(`, but not `.findMany(`. */
export const GIVES_ONE_ROW = /\.(find(Unique|First|One|ById|ByPk)\w*|executeTakeFirst\w*|first)\(/;

/** A member that a driver puts around the record: `rows`, `Item`, but not `address`. */
export const ROW_WRAPPING = /^(rows|data|Item|0)$/;
