// What people call the things that decisions rest on. These decide only where the code itself says no more.

/** A count of the program's own troubles. One too many does no harm. */
export const TROUBLE_COUNT = /attempt|retr(y|ies)|fail|error|strike|bounce|iteration|depth/i;
/** Records of which only one may cover a place or a time. */
export const BOOKING = /book|reserv|appointment|slot|seat|shift|lease|allocation/i;
/** Records that exist only to say that some work is taken or done. */
export const CLAIM = /process|handled|dedup|idempot|claim|lock|sent|seen|deliver|receipt|event/i;
/** A column or option that a store or an API checks on a write. `version` alone may also be a release's name. */
export const REVISION = /^_*(v|rev|revision|etag|(lock|row|record|state|doc)?_?version|updated_?at)$/i;
/** A helper whose `true` means that the work is still to do. */
export const STILL_TO_DO = /^(is(New|First|Un|Not|Free|Available)|should|can|may|needs?)/;
/** Options by which a job runner lets one run at a time, or one for each key. */
export const ONE_AT_A_TIME = /\b(concurrency\w*|limit):\s*1\b|\b(singleton|idempotency):/;
/** A column, or a state, that says that something has gone out. */
export const DONE =
  /sent|notif|remind|deliver|paid|charged|billed|refunded|posted|published|emailed|alerted|processed/i;
export const MESSAGE_URL = /hooks?\b|slack|discord|telegram|mail|messages?\b|\bsms\b|notif|\bsend/i;
/** A number that only names a state, and is no quantity. */
export const SEQUENCE = /version|revision|generation|seq|cursor|offset|phase|step|index|position/i;
/** A call by which one of several runs wins. */
export const SETTLES_RACE =
  /^(try)?(claim|reserve|acquire)|^(rpc|eval(sha)?|\$transaction|run(In)?Transaction|withTransaction)$/i;
/** A column that says who has taken a record. */
export const HOLDER = /owner|assignee|worker|holder|agent|claim|lock/i;
/** A column by which a program keeps itself going: a sign-in, or how far a job has got. */
export const OWN_UPKEEP =
  /(access|refresh)_?token|credentials|token_?expir|progress|^processed_?(events|rows|items|count|files)|^current_?(batch|step)|cursor|checkpoint|history_?id|sync_?token|^(attempts?|retries|(retry|attempt)_?count)$/i;
/** One person changes these, one command at a time. */
export const SETTINGS_FILE = /(config|settings|preferences|auth|credentials|tokens?)\w*\.json|\.(netlify|vercel)\b/i;
/** A column that is the record's own state, unlike `validation_status`, which is about one piece of work on it. */
export const OWN_STATE = /^(status|state|stage|phase)$/i;
/** An id that is only kept to save making the same thing again. */
export const KEPT_COPY = /upload|media|file|asset|image|cache/i;
/** A column, or a state, that says that a record's worth has been added to a balance. */
export const CASHED_IN = /^(is_?)?(redeemed|credited|claimed|used|granted|rewarded|fulfilled|paid|refunded)/i;
export const SETTINGS_HELPER = /(Config|Settings|Preferences|Credentials|AccountStore|Auth|Tokens)(File|Sync)?$/;
/** The state in which a run leaves the record of its own work. */
export const END_OF_RUN = /^(done|completed?|finished|succe\w+|ready|processed|failed|error)$/i;
/** A helper that writes the old state on purpose. */
export const PUTS_BACK = /^(restore|roll[bB]ack|revert|undo)|On(Cancel|Abort)/;
/** An amount that can still be spent, as opposed to `creditsUsed`. */
export const WHAT_IS_LEFT =
  /^(?!.*((?<!un)used|spent|saved|consumed)\b).*(balance|credit|funds|available|left|remaining)/is;
