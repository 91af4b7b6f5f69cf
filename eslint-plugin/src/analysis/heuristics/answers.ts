// What people call the parts of an answer, and the helpers around a tool's work.

/** A member beside the text that has the outcome or the data: `status`, `details`, but not `content`. */
export const TELLS_OUTCOME = /^(status|ok|success|error|details|data)$/;

/** A word that only says that it worked: `OK`, `done`, but not `refunded`. */
export const SAYS_YES = /^(ok|success|done)$/i;

/** A member that may hold that word: `status`, `success`, but not `id`. */
export const HOLDS_VERDICT = /^(ok|success|done|status|result)$/;

/** A member that holds a sentence: `message`, `text`, but not `name`. */
export const HOLDS_SENTENCE = /^(message|result|text|output)$/;

/** A function that turns data into text, whole: `stringify`, `dump`, but not `format`. */
export const SERIALISES = /^(stringify|dump|inspect)$/;

/** A helper whose writes only prepare the work: `getConfig`, `ensureFolder`, but not `getOrCreateUser`. */
export const SETS_UP = /^[_#]?(get(?!Or|And)|init|ensure|load)([A-Z]|ialize|$)/;

/** A helper that removes what the work left: `cleanupTempFiles`, but not `cleanInbox`. */
export const TIDIES_UP = /^clean.*Te?mp/;

/** A helper that reports on the work: `trackUsage`, but not `tracking`. */
export const TRACKS_USE = /^track[A-Z]/;

/** A function that may lay a record out as text: `formatOrder`, `toText`, but not `save`. */
export const LAYS_OUT = /format|render|text$|^(show|print)/i;

/** What a test for an empty reply names: `text`, `204`, but not `ok`. */
export const ABOUT_EMPTY_BODY = /^(text|body|raw|204)$/;
