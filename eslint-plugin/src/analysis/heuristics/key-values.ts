// What a value is to a key, where its name is all that tells.

/** What a helper is given so that it can work at all: `db`, `signal`, `mailService`, but not `order`. */
export const CLIENT_NAME =
  /^(db|tx|ctx|context|env|logger|log|(abort)?[sS]ignal|client|deps|config|options|model|headers)$|(Client|Service|Db|Store|Repo\w*)$/;

/** An object with functions in it, which cannot be hashed: `ctx`, `req`, `sdk`, but not `body`. */
export const LIVE_NAME = /^(db|tx|ctx|client|conn(ection)?|api|sdk|logger|deps|env|req|auth)$/;

/** The same, by the end of its name or type: `billingApi`, `SlackClient`, but not `clientId`. */
export const LIVE_KIND = /[a-z](Api|API|Client|Service|Connection|Manager|Provider|Runtime)$/;

/** A handler's parameter that holds its surroundings: `extra`, `runtime`, but not `input`. */
export const CONTEXT_NAME = /^(config|context|extra|runtime|helpers)$/;

/** What may be renewed between two tries: `accessToken`, `api_key`, but not `tokenCount`. */
export const CREDENTIAL_NAME = /^(access|auth|bearer|api|session|refresh|id)?_?token$|api_?key|secret|signature/i;

/** A type that a hash cannot see into: `FormData`, `ReadStream`, `ReactNode`, but not `FileName`. */
export const OPAQUE_TYPE = /\b(FormData|Blob|File|\w*Stream|Readable|BodyInit|React\w+|JSX)\b/;

/** An id of the try, and not of what it is for: `requestId`, `traceId`, but not `orderId`. */
export const NOT_AN_INTENT = /idempot|^(request|trace|correlation|toolCall|call)_?id$|^(api|secret|dedupe?)?_?key$/i;

/** A server's address, which may differ between tries: `baseUrl`, `host`, but not `callbackUrl`. */
export const SERVER_NAME = /^(api_?)?(base|origin|host|server|api)_?(url|uri)?$/i;

/** The member that tells an item from the others of its list: `id`, `uuid`, but not `customerId`. */
export const ITEM_ID = /^(_?id|uuid)$/;

/** The first word of a call that gives something new each time: `next`, `open`, but not `find`. */
export const MAKES_NEW = /^(new|next|make|generate|open|start)$/;

/** A call that may undo an effect: `cancelOrder`, `remove`, but not `update`. */
export const TAKES_BACK = /^(cancel|delete|remove)/;

/** A function's name that says nothing of its action: `execute`, `run`, but not `refund`. */
export const ANY_HANDLER = /^(execute|handler|run|func|process)$/;
