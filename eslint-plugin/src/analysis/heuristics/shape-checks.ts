// What people call the code that looks at data before it is used.

/** A function that checks a whole value: `safeParse`, `isJob`, `normalizeState`, but not `render`. */
export const CHECKS_VALUE =
  /^(safeParse|parse|validate|assert|check|verify|ensure|decode|normali[sz]e|saniti[sz]e|coerce|migrate|revive|hydrate|is|as|to|from)([A-Z_]\w*)?$|[vV]alid|[sS]chema|^(Check|Parse|Decode|Assert)$/;

/** Those of them that also count when they are given one field: `isArray`, `validateId`, but not `toDate`. */
export const CHECKS_FIELD = /^is|[vV]alid|[pP]arse$/;

/** A field that says which shape the data has: `version`, `schemaVersion`, but not `kind`. */
export const FORMAT_FIELD = /version/i;

/** What an answer names that passes a failure on: `error`, `parseError`, but not `jobs`. */
export const TELLS_OF_ERROR = /error/i;
