// What the verb in a name says of a tool or a call.

/** One that only looks: `get`, `search`, `simulate`, but not `send`. */
export const READ_VERB =
  /^(get|list|search|read|fetch|find|query|lookup|look|describe|count|check|show|view|retrieve|browse|inspect|analy[sz]e|preview|validate|verify|calculate|estimate|simulate|explain|summari[sz]e|ask|scrape|crawl|extract|translate|ping|whoami|think)$/;

/** One that reads or sends, by whom it is put to: `ask`, but not `task`. */
export const ASKS = /^asks?$/;

/** Words that only start like a read, unless a question follows: `check in a guest`, `ask the team to call`, but not `check in stock`. */
export const ONLY_SOUNDS_LIKE_READING =
  /^(looks? after|gets? rid|checks? (in|out|off)|asks? (the |an? |our )?\w+ to)\b(?! (stock|of (stock|office))\b|.*\b(if|whether|status|times?)\b)/;

/** One that changes something: `create`, `send`, `swap`, but not `list`. */
export const WRITE_VERB =
  /^(create|add|insert|update|upsert|edit|modify|patch|put|set|change|rename|move|replace|append|write|save|store|remember|record|delete|remove|forget|clear|cancel|close|reopen|archive|restore|send|post|publish|reply|forward|notify|invite|assign|approve|reject|charge|pay|refund|transfer|book|schedule|submit|register|subscribe|unsubscribe|upload|merge|mark|enable|disable|grant|revoke|place|issue|apply|complete|deploy|push|commit|reserve|escalate|reschedule|dispatch|provision|suspend|ban|unblock|buy|sell|withdraw|deposit|lend|borrow|repay|donate|disburse|airdrop|announce|destroy|purge|reset|swap|trade|stake|unstake|mint|purchase|initiate|launch|manage|tweet|retweet|broadcast|void|amend|trash)$/;

/** The verb of a call that overwrites and so adds nothing: `update`, `rename`, but not `send`. */
export const OVERWRITES =
  /^(update|upsert|edit|modify|patch|put|set|change|rename|move|replace|mark|enable|disable|assign|approve|reject|complete|reopen|restore|merge|reschedule|save|write|store|amend)$/;

/** The verb of a call that takes something away: `delete`, `cancel`, but not `create`. */
export const REMOVES = /^(delete|remove|forget|clear|cancel|archive|revoke|destroy|purge|unsubscribe|void|trash)$/;

/** A call that takes a whole request, and whose name says nothing of it: `request`, `execute`, but not `connect`. */
export const RUNS_ANY_REQUEST =
  /^(request|rawRequest|graphql|gql|call|execute|exec|invoke|run|api|apiCall|rpc|mutate|mutation|fetch|do)$|Request$|Fetch$/;

/** A call that gets ready for the work, or tidies up after it: `connect`, `loadConfig`, `close`, but not `outboundCall`. */
export const PREPARES_OR_TIDIES =
  /^(connect|disconnect|close|end|release|quit|init\w*ize|init|login|auth\w*|load|require|resolve|sleep|wait|delay|import|is|has|parse|format|build|to|emit|on|flush|next|assert|ensure|generate|stream|elicit)([A-Z_]|$)/;

/** A call that gives back what the function holds: `close`, `releaseLock`, `clearTimeout`, but not `closeTicket`. */
export const CLEANS_UP = /^(close|end|disconnect|quit|destroy|dispose|release(Lock)?|unlock|clear(Timeout|Interval))$/;

/** A verb whose tool makes a record that has an id: `create`, `book`, but not `save`. */
export const MAKES_RECORD = /^(create|add|insert|new|place|open|file|book|reserve|schedule|register)$/;

/** The verb of a tool that may only put something on a record: `add`, `append`, `like`, but not `create`. */
export const ATTACHES = /^(add|append|like|react)$/;

/** A helper that carries out whatever it is given: `runJob`, `executeTool`, but not `runtime`. */
export const RUNS_WORK = /^(run|execute|perform|dispatch)[A-Z]/;
