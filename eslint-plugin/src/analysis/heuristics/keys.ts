// What people call keys, and the things that go into one.

/** A value that is meant as a key: `idempotencyKey`, `X-Idempotence-Id`, but not `apiKey`. */
export const NAMES_KEY = /idempoten/i;

/** Code that may make a fresh value, and so is worth following: `randomUUID`, `newId()`, but not `order.id`. */
export const MAY_BE_FRESH = /uuid|random|nanoid|ulid|cuid|Date\.now|(id|key)\(\)/i;

/** The words of a column that may have a unique index: `email`, `order number`, but not `amount`. */
export const MAY_BE_UNIQUE = /^(id|pk|email|name|url)$|\b(key|slug|code|token|hash|uuid|number|version|external id)$/;

/** An object that only carries arguments, and is no record: `input`, `payload`, but not `order`. */
export const BAG_OF_ARGUMENTS =
  /^(input|args|params|data|payload|body|options|opts|request|req|props|context|state|inputData|arguments)?$/;

/** A function that keeps what it is given: `saveAttempt`, `insert`, but not `log`. */
export const KEEPS_VALUE =
  /^(set|save|store|persist|put|insert|upsert|update|write|record|remember|create|values|query|add)/i;

/** The member by which code changes each request of a client: `interceptors`, `hooks`, but not `webhooks`. */
export const SEES_EVERY_REQUEST = /^(interceptors|hooks)$/;

/** A key that a caller hands in: `key`, `idempotencyKey`, but not `orderId`. */
export const GIVEN_KEY = /idempoten|^key$/i;

/** An option by which a coarse key is meant to merge work: `debounce`, `singletonKey`, but not `delay`. */
export const MERGES_ON_PURPOSE = /debounce|deduplication|singleton/;

/** A call that can be made for parts of one payment: `refunds.create`, `createReversal`, but not `charges.create`. */
export const GIVES_BACK = /refund|reversal|credit/i;

/** An object of headers: `headers`, `defaultHeaders`, but not `options`. */
export const HOLDS_HEADERS = /headers$/i;

/** An input's description that has the model make a value up: `Generate a new UUID`, but not `The id of the order`. */
export const ASKS_FOR_FRESH_VALUE =
  /\b(generate|make up|invent|create|use|provide|supply|pass)\b[^.]{0,30}\b(new|fresh|random)\b|\b(fresh|random|newly generated)\s+(uuid|key|id|value|string)|\b(generate|make up|invent)\b[^.]{0,30}\b(uuid|unique)|\b(unique|different|new)\b[^.]{0,30}\b(per|each|every) (call|attempt|invocation|time|request)|\bunique (uuid|guid)\b[^.]{0,20}\bthis (call|request)|(never|not|n't) (re-?use|use the same)/i;

/** One that also says when to keep it: `Reuse it on a retry`, but not `Generate a new UUID`. */
export const EXPLAINS_REUSE =
  /(?<!(never|not|n't) (\w+ ){0,2})(re-?use|\bsame\b)|(will be|is|auto-?) ?generated|if (not|omitted|absent|none)|defaults? to/i;

/** The id that a webhook's sender gives to an event: `event.id`, `body.event_id`, `deliveryId`, but not `order.id`. */
export const ID_OF_EVENT = /^(event|evt)\.id$|(^|\.)(event|delivery)_?id$/i;
