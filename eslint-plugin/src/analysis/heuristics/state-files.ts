import { anyOf } from "./spelling.ts";

// What people call files, and the code that keeps them.

/** Files that one person changes, one command at a time: `tsconfig json`, `user prefs`, but not `jobs json`. */
export const SETTINGS = anyOf(
  "\\w*config\\w* conf cfg \\w*settings prefs preferences? credentials? creds tokens? secrets? auth oauth netlify vercel",
);

/** Files that a build writes, that can be made again, or that nobody reads back: `package json`, `run log`, but not `plan`. */
export const NOT_STATE_FILE = anyOf(
  "options package manifest lock lockfile \\w+rc env environment mcp schemas? openapi swagger keys? cookies \\w*caches? cached " +
    "logs? debug reports? summary dump export exported backup bak bench\\w* fixtures? templates? examples? samples? locales? " +
    "translations? versions? meta metadata stats metrics telemetry usage update tests? mock licen[sc]e policy owner identity " +
    "hooks plugins? baselines? coverage checksums? notices? heartbeats? markers? warned marketplaces? keybindings extensions " +
    "launch components deno turbo angular nx composer firebase wrangler biome",
);

/** A name whose ending is not one that state is kept under: `plan.md`, but not `plan.json`. */
export const OTHER_FORMAT = /\.(?!(json|jsonl|ndjson|state|dat|db|sqlite3?)$)\w+$/;

/** A whole database: `app.db`, `notes.sqlite`, but not `db.json`. */
export const DATABASE_FILE = /\.(db|sqlite3?)$/;

/** Folders whose files are no state: `dist`, `node modules`, but not `data`. */
export const NOT_STATE_FOLDER = anyOf(
  "\\w*caches? logs? dist build coverage reports? modules fixtures? templates? locales? public assets mkdtemp backups? exports? metrics migrations? vscode netlify vercel locks?",
);

/** Code whose files can be made again: `load cache`, `write manifest`, but not `load jobs`. */
export const NOT_STATE_CODE = anyOf("\\w*caches? cached manifest");

/** Programs that run once, by hand or in a build: `/scripts/sync.ts`, `/src/seed-users.ts`, but not `/src/sync.ts`. */
export const ONE_OFF_SOURCE =
  /\/(scripts?|tooling|testing|test-utils|bench(marks?)?|evals?|codemods?|migrations?|playground|fixtures?)\/|\.config\.\w+$|\/((test|generate)-|seed[-A-Z.])[^/]*$|-test\.\w+$/;

/** Files that are there to be read by another process: `ipc`, `agent inbox`, but not `data`. */
export const SHARED_FILE = anyOf("handoffs? handover ipc inbox outbox mailbox spool shared");

/** Files that carry work from one run to the next: `state json`, `pending orders`, but not `people json`. */
export const STATE_FILE = anyOf(
  "states? checkpoints? queues? tasks? todos? jobs? sessions? progress plans? schedules? cursors? offsets? watermarks? " +
    "memory memories wallets? keystores? ledger claims pending processed seen store db database journal reminders approvals " +
    "findings verdicts? delivered notified handled assignments decisions",
);

/** A file in a folder that holds nothing but state: `.agent/state/a.json`, but not `estate/a.json`. */
export const IN_STATE_FOLDER = /(^|\/)\.?states?\/[^/]*$/;

/** Where a program keeps its own data: `data`, `storage dir`, but not `src`. */
export const DATA_FOLDER = anyOf("data states? store storage db var");

/** A file that is only on its way: `tmp path`, `staging`, but not `template`. */
export const TEMPORARY_FILE = anyOf("tmp temp staging scratch");

/** A part of a path that differs for each write: `randomUUID`, `Date`, `pid`, but not `update`. */
export const NEW_EACH_TIME = /random|uuid|nanoid|ulid|^(date|now|pid)$|timestamp|mkdtemp|hrtime|threadId|unique/i;

/** The name of a file of data: `jobs.json`, `notes.md`, but not `main.ts`. */
export const DATA_FILE = /\.(jsonl?|ndjson|ya?ml|toml|txt|md|csv)\W*$/;

/** An input that is the whole path of a user's document: `filePath`, `output_file`, but not `project`. */
export const WHOLE_PATH = /^(file_?path|path|file|(output|input|source|target)_?(path|file))$/i;

/** A function that keeps state, in whatever file it is given: `saveCheckpoint`, `loadAgentState`, but not `save`. */
export const KEEPS_STATE =
  /^[_#]?(save|persist|write|load|restore|read)\w*(State|Checkpoint|Progress|Queue|Ledger)(File)?$/;

/** Code that passes work on: `write handoff`, but not `handle`. */
export const HANDS_ON = anyOf("handoffs? handover");

/** A function that may read or write the file that it is given: `safeReadJson`, `persist`, but not `join`. */
export const MAY_BE_FILE_HELPER = /^_*(safe|try|atomic)?(read|load|write|save|persist)/i;

/** Code whose `index` is made from other data: `vectorStore`, `embeddings`, but not `chunks`. */
export const BUILDS_INDEX = /vector|embedding/i;

/** What a program keeps in order to stay signed in: `cookies`, `refresh_token`, but not `tokensUsed`. */
export const SIGN_IN = /^(cookies|apiKey|(access|refresh)_?[tT]oken)$/;

/** A value that only describes other files: `metadata`, `manifest`, but not `state`. */
export const DESCRIPTION = /^(meta(data)?|manifest|config|settings)$/;

/** Text that makes a document of what is written: `---`, `# Report`, `title: `, but not `,`. */
export const DOCUMENT_TEXT = /^(---|#)|\w:/;

/** The parts of a pipeline of agents: `run planner`, `reviewer`, but not `main`. */
export const AGENT_STAGE = anyOf("agent planner executor researcher writer reviewer critic worker stage orchestrator");

/** What a test for a missing file names: `existsSync`, `ENOENT`, but not `EACCES`. */
export const ASKS_IF_THERE = /exists|ENOENT/i;

/** A comment in a `catch` that accepts the loss: `corrupt, so start afresh`, but not `no file yet`. */
export const ACCEPTS_DAMAGE = /corrupt|damaged|malformed|unparse?able/i;

/** A field from which the next run goes on: `lastRun`, `nextPage`, `done`, but not `connected`. */
export const PLACE_IN_WORK = /^(last|next|since|done|completed|page)/i;
