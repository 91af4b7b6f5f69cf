// What the words of an address, or of the function that posts to it, say of a request.

/** A POST that adds something each time: `send invite`, `orders`, but not `order status`. */
export const ADDS_SOMETHING =
  /\b(create|add|send|notify|announce|publish|reply|invite|pay|book|slack|discord|telegram)\b|\b(charge|payment|payout|refund|transfer|order|booking|ticket|issue|comment|message|e?mail|sms|notification|alert|shipment|invoice)s?( url)?$/;

/** One that asks, signs in or reports on the program: `search`, `token`, but not `refunds`. */
export const ADDS_NOTHING =
  /\b(get|list|search|query|read|token|auth|session|login|completions?|embed(dings?)?|llm|model|generate|logs?|metrics?|telemetry|analytics|track|clicks?|page ?views?|traces?|heartbeat|upsert|update|sync|rpc|mcp|upload|methods|status|details)\b/;

/** An event for a receiver that has to expect repeats: `send webhook`, but not `slack webhook`. */
export const DELIVERS_EVENT = /^(?!.*\b(slack|discord|telegram|teams)\b).*\b(webhooks?|callback)\b/;

/** A header by which that receiver knows one: `X-Event-Id`, `X-GitHub-Delivery`, but not `X-Request-Id`. */
export const EVENT_ID_HEADER = /(webhook|delivery|event|message|dedup\w*)-id$|-delivery$/i;

/** A function that sends whatever it is given: `api request`, `send json`, but not `send invoice`. */
export const SENDS_ANYTHING = /\b(request|fetch|http)\b| api$|^send( (with|data|payload|json|batch)\b|$)/;

/** A path that asks a question or signs in: `/v1/search`, `/oauth/token`, but not `/v1/orders`. */
export const QUESTION_URL =
  /(^|[/:._-])(search|query|find|list|lookup|read|get|filter|count|retrieve|batchGet|batch-get|validate|verify|check|preview|estimate|quotes?|simulate|calculate|score|analy[sz]e|classify|translate|scrape|extract|embeddings?|rerank|token|oauth2?|login|auth|authenticate)([/?]\W*|[?].*)?$/i;

/** A path that sends a saved draft, which is then gone: `/drafts/send`, but not `/messages/send`. */
export const SENDS_DRAFT = /\/(drafts(\/\*+)?|messages\/\*+)\/send$/;

/** A path at which money moves: `/refunds`, `/v1/pay`, but not `/payroll`. */
export const MONEY_URL =
  /refund|charge|payment|payout|transfer|transaction|withdraw|deposit|credit|purchase|\bpay\b|capture/i;

/** An argument that asks for the next page of a list: `cursor`, `pageToken`, but not `page`. */
export const NEXT_PAGE = /^(next_?)?(cursor|page_?token)$/i;
