// What people call the things that stop a repeat or a race. They count only where a function's body proves nothing
// and is not plainly idle.

/** A function that runs its callback once for a key: `runOnce`, `withIdempotency`, `dedupe`, but not `nonce`. */
export const RUNS_ONCE = /^(run|do|send|execute)?[oO]nce(Only|Per\w+)?$|[iI]dempoten|[dD]edup/;

/** A function that runs its callback alone: `withLock`, `mutex.run`, `queue.add`, but not `block`. */
export const RUNS_ALONE =
  /(^|[._])(un)?lock|Lock|mutex|Mutex|[eE]xclusive|[sS]eriali[sz]e|[eE]nqueue|[qQ]ueue(\.add)?$|[aA]tomically|synchroni[sz]ed|blockConcurrencyWhile|([qQ]ueue|[cC]hain|[pP]ending|[tT]ail)\w*\.then$/;

/** A function that runs its callback in a transaction: `db.$transaction`, `withTx`, `sql.begin`, but not `beginning`. */
export const RUNS_IN_TRANSACTION = /transaction|Tx$|(^|\.)begin$/i;

/** A call after which the function is in a transaction: `begin`, `startTransaction`, but not `getTransaction`. */
export const BEGINS_TRANSACTION = /^(begin(Transaction)?|startTransaction|transaction)$/;

/** A client that is one transaction: `tx`, `trx`, but not `txn_id`. */
export const TRANSACTION_CLIENT = /^(tx|trx|transaction)$/;

/** A call after which the function has the record to itself: `acquireLease`, `tryLock`, `claimJob`, but not `unlock`. */
export const TAKES_LOCK =
  /^(acquire\w*|(try|take|obtain|get)?[lL]ock(Sync|File)?|watch)$|^(try|mark|claim|lock)\w*(Lock|Processing|Claim)|^(claim|lock)[A-Z]/;

/** A function whose callers hold the lock: `saveLocked`, `appendUnderLock`, but not `locked`. */
export const RUNS_UNDER_LOCK = /[a-z](Locked|UnderLock|WithLock)$/;

/** The words of a value that says that this run won the work: `claimed`, `is first`, `set if absent`, but not `first name`. */
export const WON_CLAIM =
  /\b(claim(ed)?|acquired?|reserved?|inserted|appended|recorded|is new|if (absent|not exists|new))\b|\bfirst( (time|seen|sight|run|try|delivery))?$/;

/** The words of a value that tells how a call went, and not what it found: `error`, `status code`, but not `row`. */
export const TELLS_OF_CALL = /\b(error|err|status)\b/;

/** The words of a test for work that has been done before: `already sent`, `is duplicate`, but not `is valid`. */
export const DONE_BEFORE =
  /\b(already|exists?|existing|sent|processed|seen|done|dupe?|duplicate|notified|handled|delivered|emailed|charged|refunded|previous|prior)\b/;

/** Those of them that need no call to bear them out: `already paid`, `existing`, but not `done`. */
export const SURELY_DONE_BEFORE = /\b(already|exist)/;

/** The member by which a test asks if a lookup found anything: `length`, `rowCount`, `id`, but not `balance`. */
export const SHOWS_A_FIND = /^_?(id|length|size|total|\w*[cC]ount)$|[a-z](Id|_id)$/;

/** What a test for the error of a second insert names: `23505`, `P2002`, `isUniqueViolation`, but not `P2025`. */
export const ALREADY_THERE = /23505|P2002|11000|ER_DUP|EEXIST|ConditionalCheckFailed|unique|duplicate/i;

/** What a test for a service's refusal to make a thing twice names: `409`, `already_exists`, but not `404`. */
export const REFUSED_AS_EXISTING = /\b409\b|already.?exists/i;

/** A test or a helper that refuses a second booking of one slot: `hasConflict`, `ensureAvailability`, but not `availableCredit`. */
export const CHECKS_FOR_CLASH =
  /conflict|overlap|clash|(ensure|assert|check|still|slot)\w*Availab|(still|slot)(Is)?(Open|Free|Taken)/i;
