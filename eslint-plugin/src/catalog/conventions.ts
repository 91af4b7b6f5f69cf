import type { PauseAction } from "./types.ts";

// What people call things. These decide only where the code itself says no more.

export const PAUSE_NAMES: readonly (readonly [RegExp, PauseAction])[] = [
  [/^(sleep|delay)$/, "wait"],
  [
    /^(ask|request|waitFor|await)(For)?(Human|User|Manager)?(Approval|Confirmation|Review)$|^ask(Human|User)$/,
    "person",
  ],
  [/^(call|ask|invoke|query)(LLM|Llm|Model|Claude|OpenAI|Gemini|GPT)$/, "model"],
];

export const RETRIES = /retr(y|ies)|backoff/i;
export const ATTEMPT_NAME = /^(attempts?|retry|retries|tries)(Count|Num|Number|No|Index)?$/i;

export const ID_FIELD = /(^|_)(id|ids|uuid|key|slug|pk|sk)$|(Id|ID|Ids|Uuid|Number|_number)$/;
/** Says whom an action is for. */
export const PARTY_FIELD =
  /(^|_)(e?mail|phone)(_?address)?$|(Email|Phone)(Address)?$|^(customer|account|recipient|tenant)$/;
export const VERSION_FIELD =
  /^_*(v|rev|revision(Id)?|etag|sha|generation|SyncToken|updated_?at|update_?time|\w*version)$/i;
export const FIXED_FIELD = /^created_?(at|by)$/i;
export const TIME_FIELD = /(At|_at|On|_on)$|(^|_)(date|time)|Date|Time|expir|deadline/;
export const FLAG_FIELD = /^(is|has|on|do|can)[A-Z_]|([^e]ed|[aA]ctive|[hH]old|Out|_out|At|_at|[pP]aid|[oO]pen)$/;
export const PROGRESS_VALUE = /^(failed|error|errored|completed|processing|processed|skipped)$/i;
export const STATE_FIELD = /status|state|stage|phase/i;
export const SECRET_FIELD =
  /secret|passw|token|api_?key|private_?key|credential|authorization|card_?number|cv[vc]|ssn|signature|mnemonic|^pin$/i;
export const LARGE_FIELD =
  /(^|_)(body|content|contents|html|markdown|base64|buffer|bytes|blob|attachments?|embedding|payload|data|raw)$|^encoded|(Body|Content|Html|Markdown|Base64|Buffer|Data)$/;
export const FREE_TEXT_FIELD =
  /(^|_)(notes?|memo|reason|description|message|text|comment|subject|summary|body|html)$|(Note|Memo|Reason|Description|Message|Text|Comment)$/;

/** Records about the program itself. Writing one is not what a tool is for. */
export const BOOKKEEPING =
  /(^|[^a-z])(logs?|audit|cache|tmp|temp|tmpdir|mkdtemp|tokens?|credentials|debug|metrics?|telemetry|analytics|usage|traces?|rate ?limit|lock|pid)($|[^a-z])/;

/** The words of a helper whose writes are all of that kind: it fills a cache, renews a token, makes a client or counts uses. */
export const KEEPS_BOOKS =
  /\b(cached|cache?able|memoi[sz]ed?)\b|^(set|write|save|update|fill|invalidate|with) (\w+ )*cache$|^(get|ensure|refresh|renew|save|store) (\w+ )*(access|auth|oauth|valid|fresh|refresh) tokens?$|^(refresh|renew) (\w+ )*(tokens?|credentials)\b|^(get|create|init|make) (\w+ )+api$|^(send|post|report|record|emit) (analytics|telemetry)( events?)?$/;

export const CLAIMS_CHANGE =
  /\b(done|success(ful(ly)?)?|created|added|inserted|updated|edited|modified|changed|renamed|moved|replaced|appended|written|wrote|saved|stored|recorded|deleted|removed|cleared|cancell?ed|closed|archived|restored|sent|posted|published|invited|assigned|approved|rejected|charged|paid|refunded|transferred|booked|scheduled|submitted|registered|uploaded|merged|marked|enabled|disabled|queued|placed|issued|is now|set to)\b/i;
export const ADMITS_FAILURE =
  /^\W*(no (?!problem|worries)|nothing|none|not |missing|unknown|unsupported|warning)|\b(error|fail(ed|ure|s)?|could ?n[o']t|unable|can ?n?[o']t|not found|does ?n[o']t exist|did ?n[o']t|invalid|sorry|denied|insufficient|went wrong|timed out|already)\b|❌/i;

/** `send_money`, `sendMoney` and `Send money` all give `["send", "money"]`. */
export const wordsIn = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
