// What people call the two halves of a store whose code is their own, or is out of sight.

/** A function that gives what is stored: `load`, `getJob`, `#restore`, but not `save`. */
export const LOADS = /^[_#]?(load|restore|read|get|init)/;

/** A function that stores: `save`, `persistJobs`, `#flush`, but not `load`. */
export const SAVES = /^[_#]?(save|persist|flush|write|store)/;

/** The verb of a call that may fetch a record: `findOrder`, `hasSeen`, `exists`, but not `issue`. */
export const ASKS_STORE = /^(load|read|get|fetch|find|select|query|list|has|exists|is|was|already|sismember)(?![a-z])/;

/** The verb of a call that may put one back: `set`, `markSeen`, `upsertJob`, `setex`, but not `settle`. */
export const TELLS_STORE = /^(save|persist|write|store|put|p?set(ex)?|s?add|mark|record|update|upsert)(?![a-z])/;

/** A write that the store may refuse: `setIfAbsent`, `setNX`, `updateWithVersion`, but not `setItem`. */
export const MAY_BE_REFUSED = /If[A-Z]|Unless|N[Xx]$|^[nN][xX]$|Atomic|[vV]ersion|[eE]tag|[rR]evision|^expected/;

/** A helper whose `true` means that the work is still to do: `isNew`, `shouldSend`, but not `isSent`. */
export const STILL_TO_DO = /^(is(New|First|Un|Not|Free|Available)|should|can|may|needs?)/;

/** A helper that writes the old state on purpose: `rollBack`, `restoreOnCancel`, but not `store`. */
export const PUTS_BACK = /^(restore|roll[bB]ack|revert|undo)|On(Cancel|Abort)/;

/** A helper that keeps settings: `saveConfig`, `writeAuthFile`, but not `saveJobs`. */
export const SETTINGS_HELPER = /(Config|Settings|Preferences|Credentials|AccountStore|Auth|Tokens)(File|Sync)?$/;

/** A copy that is known to be old: `cached`, `userCache`, but not `user`. */
export const CACHED = /cache/i;

/** A helper that says what it gives: `getOrder`, `loadPlan`, but not `get`. */
export const GIVES_RECORD = /^(?:get|load|fetch|read|find)([A-Z])(\w*)$/;

/** A variable that holds the wrapping, and not the record: `res`, `error`, but not `order`. */
export const HOLDS_WRAPPING = /^(res|response|error|err)$/;

/** Members of the wrapping around a record: `rows`, `data`, `Item`, but not `status`. */
export const ENVELOPE = /^(rows|data|value|Item|Body|rowCount|exists|ok|error|headers|statusText)$/;

/** Methods that give the record itself: `json`, `lean`, but not `map`. */
export const DECODES = /^(json|text|data|toArray|lean|exec|toObject|toJSON)$/;

/** A method that gives many records: `issues.list`, `order.findMany`, but not `issues.get`. */
export const GIVES_LIST = /\.(list\w*|search|findMany)$/;

/** An input that says how to reach a store, and not which record: `baseUrl`, `ctx`, but not `orderId`. */
export const NOT_AN_ID = /url|base|host|endpoint|token|config|env|headers|options|client|^(db|ctx|context)$/i;

/** Those that replace a whole record: `save`, `putSession`, but not `addMessage`. */
export const REPLACES_WHOLE = /^(save|persist|write|store|put|set|upsert)(?![a-z])/;

/** A word of an accessor's name that says nothing of what is stored: `unique`, `by`, `as`, but not `job`. */
export const SAYS_NO_KIND = /^(unique|first|one|by|id|or|throw|fail|as|been|already|item|async|ex)$/;

/** The storage of a Durable Object, which lets no other event in meanwhile: `ctx.storage.get`, but not `storage.get`. */
export const SERIALISED_STORE = /(ctx|state)\.storage\./;

/** A member that says how many records were found: `length`, `rowCount`, but not `total`. */
export const HOW_MANY = /^(length|size|rowCount)$/;

/** A member that says only whether the read found or did anything: `exists`, `ok`, but not `status`. */
export const TELLS_PRESENCE = /^(length|size|rowCount|exists|ok|error)$/;
