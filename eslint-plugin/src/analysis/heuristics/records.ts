// What people call tables, routes, columns and the states in them.

/** Records of which only one may cover a place or a time: `bookings`, `time_slot`, but not `users`. */
export const BOOKING = /book|reserv|appointment|slot|seat|shift|lease|allocation/i;

/** A column at which a stretch of time begins: `startsAt`, `begin`, but not `createdAt`. */
export const START_FIELD = /start|begin/i;

/** Records that only say that some work is taken or done: `processed_events`, `dedupe:*`, but not `orders`. */
export const CLAIM = /process|handled|dedup|idempot|claim|lock|sent|seen|deliver|receipt|event/i;

/** Records that only add a remark to another: `/issues/7/comments`, `notes`, but not `/orders/7/cancel`. */
export const ONLY_ADDS_REMARKS = /(comments?|messages?|repl(y|ies)|notes?|logs?|events?|reactions?|reviews?)\W*$/i;

/** A record's own id: `id`, `_id`, but not `userId`. */
export const OWN_ID = /^_?id$/;

/** A column that picks one record: `id`, `sku`, but not `userId`. */
export const UNIQUE_COLUMN = /^(_?id|uuid|sku|code)$/;

/** A column that a store checks on a write: `version`, `__v`, `updated_at`, but not `apiVersion`. */
export const REVISION = /^_*(v|rev|revision|etag|(lock|row|record|state|doc)?_?version|updated_?at)$/i;

/** A column that is kept for nothing but that check: `version`, `etag`, but not `updatedAt`. */
export const VERSION_COLUMN = /^(version|revision|__v|etag)$/i;

/** What carries a version to a job: `orderVersion`, `etag`, `saveDecision`, but not `orderId`. */
export const CARRIES_VERSION = /^(saveDecision|etag)$|[vV]ersions?$/;

/** A value that a record is expected to still have: `expectedVersion`, but not `version`. */
export const EXPECTED = /^expected/;

/** A column that every write sets: `updatedAt`, `updated_by`, `last_seen_at`, but not `sentAt`. */
export const TOUCHED = /^(updated|last_?(seen|used|active|activity|message|login|accessed))/i;

/** The words of a table that only tells of work done elsewhere: `order event`, `activity`, but not `calendar event`. */
export const TRAIL_OF_WORK =
  /(^| )(activit(y|ies|ie)|history|attempts?|stats?|impressions?|views?|(job|run|agent) steps?)$|(?<!calendar) events?$/;

/** The words of a table in which a program keeps the score of its own runs: `agent runs`, `import batches`, but not `orders`. */
export const RUN_LEDGER = /(^| )(runs?|batch(es)?|imports?|syncs?|executions?|operations?|watermarks?|rate limits?)$/;

/** A column that tells how some work went: `last_error`, `imported_rows`, `sync_status`, but not `last_name`, `account`. */
export const HOW_IT_WENT =
  /^last(?!_?name)|error|failure|sync_?stat|(?<!ac|dis)count$|.(rows|processed|skipped|found|imported|duration|_ms)$/i;

/** A column that says who has taken a record: `ownerId`, `claimedBy`, but not `orderId`. */
export const HOLDER = /owner|assignee|worker|holder|agent|claim|lock/i;

/** A column by which a program keeps itself going: `refresh_token`, `cursor`, `retryCount`, but not `status`. */
export const OWN_UPKEEP =
  /(access|refresh)_?token|credentials|token_?expir|progress|^processed_?(events|rows|items|count|files)|^current_?(batch|step)|cursor|checkpoint|history_?id|sync_?token|^(attempts?|retries|(retry|attempt)_?count)$/i;

/** The record's own state, and not that of one piece of work on it: `status`, but not `validation_status`. */
export const OWN_STATE = /^(status|state|stage|phase)$/i;

/** The state in which a run leaves the record of its own work: `completed`, `failed`, but not `approved`. */
export const END_OF_RUN = /^(done|completed?|finished|succe\w+|ready|processed|failed|error)$/i;

/** The state in which one run keeps a record to itself: `processing`, `IN_PROGRESS`, `busy`, but not `pending`. */
export const UNDER_WAY =
  /^(?!pending|waiting|missing|trialing|upcoming)([a-z]{3,}ing|in.?(progress|flight)|busy|claimed|locked)$/i;

/** A column or a state that says that something has gone out: `notifiedAt`, `paid`, but not `open`. */
export const DONE =
  /sent|notif|remind|deliver|paid|charged|billed|refunded|posted|published|emailed|alerted|processed/i;

/** A flag that says so with no prefix: `mailSent`, `done`, but not `sender`. */
export const DONE_FLAG = /sent$|done$/i;

/** A time that marks no work as done: `updatedAt`, `nextRunAt`, `expiresAt`, but not `sentAt`. */
export const NOT_A_MARK = /^(updated|next)|expir|schedul|due/i;

/** A column or a state that says that a record's worth has been added to a balance: `isRedeemed`, but not `valid`. */
export const CASHED_IN = /^(is_?)?(redeemed|credited|claimed|used|granted|rewarded|fulfilled|paid|refunded)/i;

/** An id that is only kept to save making the same thing again: `uploadId`, but not `customerId`. */
export const KEPT_COPY = /upload|media|file|asset|image|cache/i;

/** An address at which a person gets a message: `hooks.slack.com`, `/v1/send`, but not `/v1/orders`. */
export const MESSAGE_URL = /hooks?\b|slack|discord|telegram|mail|messages?\b|\bsms\b|notif|\bsend/i;

/** An address that it does no harm to call twice: `/api/revalidate`, but not `/api/orders`. */
export const REFRESH_URL = /revalidate|cache|refresh/i;

/** The words of a table with a row for each event that has come: `stripe events`, `processed message`, but not `calendar event`. */
export const RECEIPTS = /\b(processed|handled|dedup\w*|idempot\w+|webhooks?|deliver(y|ies))\b|(?<!calendar) events?$/;

/** Its column for the sender's id: `id`, `eventId`, `stripe_event_id`, but not `userId`. */
export const RECEIPT_ID = /^(id|key)$|(event|delivery|message)_?id$|idempoten/i;

/** A column that one taker fills for good: `redeemedBy`, `claimed_by`, `assigneeId`, but not `updatedBy`. */
export const TAKEN_BY = /^(used|redeemed|claimed|taken|booked|reserved|held|locked|accepted)_?by|^assign(ee|ed_?to)/i;

/** The words of a table whose rows are made again, or run out, by themselves: `cached tasks`, `upload locks`, but not `blocks`. */
export const KEPT_FOR_A_WHILE = /(^| )(cached?|locks)( |$)/;

/** The words of a table from which a worker takes what it sends: `outbox`, `email queue`, `jobs`, but not `job logs`. */
export const WAITS_TO_BE_SENT = /\b(outbox|queue|jobs)$/;

/** The type of a record, with an ending that is no part of its name: `TicketEntity`, `UserDocument`, but not `Document`. */
export const ENTITY_SUFFIX = /(?<=.)(Entity|Document)$/;
