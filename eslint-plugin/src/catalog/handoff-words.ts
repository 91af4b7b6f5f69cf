// What people call files. These are tested against a path's words, as `wordsIn` gives them, joined by spaces.

const anyOf = (words: string): RegExp => new RegExp(`(^| )(${words.replaceAll(" ", "|")})( |$)`);

/** Files that are written by people or by a build, that can be made again, or that nobody reads back. */
export const NOT_STATE_FILE = anyOf(
  "\\w*config\\w* conf cfg \\w*settings prefs preferences options package manifest lock lockfile \\w+rc env environment mcp schemas? " +
    "openapi swagger credentials? creds tokens? secrets? keys? auth oauth cookies \\w*caches? cached logs? debug reports? " +
    "summary dump export exported backup bak bench\\w* fixtures? templates? examples? samples? locales? translations? " +
    "versions? meta metadata stats metrics telemetry usage update tests? mock licen[sc]e policy owner identity hooks plugins? " +
    "baselines? coverage checksums? notices? heartbeats? markers? warned marketplaces? keybindings extensions launch components vercel deno turbo angular nx composer firebase wrangler biome",
);
export const NOT_STATE_FOLDER = anyOf(
  "\\w*caches? logs? dist build coverage reports? modules fixtures? templates? locales? public assets mkdtemp backups? exports? metrics migrations? vscode netlify vercel locks?",
);
/** Programs that run once, by hand or in a build. */
export const ONE_OFF_SOURCE =
  /[\\/](scripts?|tooling|test-utils|bench(marks?)?|evals?|codemods?|migrations?|playground|fixtures?)[\\/](.*[\\/])?[^\\/]*$|\.config\.\w+$|[\\/](test|generate|seed)-[^\\/]*$|-test\.\w+$/;

/** Files that are there to be read by another process. */
export const SHARED_FILE = anyOf("handoffs? handover ipc inbox outbox mailbox spool shared");
/** Files that carry work from one run to the next. */
export const STATE_FILE = anyOf(
  "states? checkpoints? queues? tasks? todos? jobs? sessions? progress plans? schedules? cursors? offsets? watermarks? " +
    "memory memories ledger claims pending processed seen store db database journal reminders approvals " +
    "findings verdicts? delivered notified handled assignments decisions",
);

/** Where a program keeps its own data. */
export const DATA_FOLDER = anyOf("data states? store storage db var");
/** The two halves of a store. */
export const LOADS = /^[_#]?(load|restore|read|get|init)/;
export const SAVES = /^[_#]?(save|persist|flush|write|store)/;
/** Code whose files are not state, whatever they are called. */
export const NOT_STATE_CODE = anyOf(
  "\\w*config\\w* settings preferences caches? cached credentials? tokens? auth oauth manifest",
);

/** A child process that is another agent or a part of the same system, not a tool with a settled format. */
export const AGENT_PROCESS = anyOf("\\w*agents? claude codex gemini llm workers? container sandbox planner executor");

/** The start of a command whose format is settled, whatever its arguments name. */
export const SETTLED_TOOL = new RegExp(
  [
    "^(npm|pnpm|yarn|git|gh) (ls|list|view|info|outdated|log|status|api|pr|issue)( |$)",
    "^(docker|podman|kubectl) (inspect|ps|images|get)( |$)",
    "^(ps|which|pgrep|lsof|secret-tool|plutil|ffprobe|exiftool|security find-\\S+|defaults read)( |$)",
  ].join("|"),
);

/** Functions that look at a value before it is used. */
export const CHECKS_VALUE =
  /^(safeParse|parse|validate|assert|check|verify|ensure|decode|normali[sz]e|saniti[sz]e|coerce|migrate|revive|hydrate|is|as|to|from)([A-Z_]\w*)?$|[vV]alid|[sS]chema|^(Check|Parse|Decode|Assert)$/;

/** Signs, in a program's text, that its writers wait for one another. */
export const TAKES_TURNS =
  /\block(file|Sync)?\s*[.(]|[a-z]Lock\b|[mM]utex|[eE]xclusive|(write|save|persist)(Queue|Chain|Promise)/;

/** A function whose name says that it keeps state, in whatever file it is given. */
export const KEEPS_STATE =
  /^[_#]?(save|persist|write|load|restore|read)\w*(State|Checkpoint|Progress|Queue|Ledger)(File)?$/;
/** Code whose `index` is made from other data, and can be made again. */
export const BUILDS_INDEX = /vector|embedding/i;
/** What a program keeps in order to stay signed in. */
export const SIGN_IN = /\b(cookies|apiKey|(access|refresh)_?[tT]oken)\b/;
/** Fields of a message that hold no free text. */
export const PLAIN_FIELD = /^(port|pid|status|state|ready|type|version|code|ok|success)$/i;
/** The parts of a pipeline of agents. */
export const AGENT_STAGE = anyOf("agent planner executor researcher writer reviewer critic worker stage orchestrator");
/** A command that runs a script of the project's own. */
export const OWN_SCRIPT = /^\W*(node|tsx|bun|deno|python3?|process\.execPath)\b.*\.([cm]?[jt]s|py)\b/s;
