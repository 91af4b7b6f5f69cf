// What the name of a field says that it holds.

/** Which record it is: `id`, `orderId`, `invoice_number`, but not `idea`. */
export const ID_FIELD = /(^|_)(id|ids|uuid|key|slug|pk|sk)$|(Id|ID|Ids|Uuid|Number|_number)$/;

/** Whom an action is for: `email`, `customer`, but not `subject`. */
export const PARTY_FIELD =
  /(^|_)(e?mail|phone)(_?address)?$|(Email|Phone)(Address)?$|^(customer|account|recipient|tenant)$/;

/** Which state of the record it is: `etag`, `updatedAt`, but not `status`. */
export const VERSION_FIELD =
  /^_*(v|rev|revision(Id)?|etag|sha|generation|SyncToken|updated_?at|update_?time|\w*version)$/i;

/** What never changes: `createdAt`, `created_by`, but not `updatedAt`. */
export const FIXED_FIELD = /^created_?(at|by)$/i;

/** A time: `sentAt`, `dueDate`, but not `format`. */
export const TIME_FIELD = /(At|_at|On|_on)$|(^|_)(date|time)|Date|Time|expir|deadline/;

/** Yes or no: `isOpen`, `approved`, but not `speed`. */
export const FLAG_FIELD = /^(is|has|on|do|can)[A-Z_]|([^e]ed|[aA]ctive|[hH]old|Out|_out|At|_at|[pP]aid|[oO]pen)$/;

/** A status that only says how some work went: `failed`, `processing`, but not `refunded`. */
export const PROGRESS_VALUE = /^(failed|error|errored|completed|processing|processed|skipped)$/i;

/** Where a record stands: `status`, `paymentState`, but not `name`. */
export const STATE_FIELD = /status|state|stage|phase/i;

/** What must not be shown: `password`, `apiKey`, but not `user`. */
export const SECRET_FIELD =
  /secret|passw|token|api_?key|private_?key|credential|authorization|(card|account|routing)_?number|(?<![a-z])iban|iban$|cv[vc]|ssn|signature|mnemonic|^pin$/i;

/** What is too long to show: `body`, `pageHtml`, but not `title`. */
export const LARGE_FIELD =
  /(^|_)(body|content|contents|html|markdown|base64|buffer|bytes|blob|attachments?|embedding|payload|data|raw)$|^encoded|(Body|Content|Html|Markdown|Base64|Buffer|Data)$/;

/** What a model may word anew on each try: `reason`, `cancelNote`, but not `amount`. */
export const FREE_TEXT_FIELD =
  /(^|_)(notes?|memo|reason|description|message|text|comment|subject|summary|body|html|title|details)$|(Note|Memo|Reason|Description|Message|Text|Comment)$/;

/** A path with a long part, or one of letters and digits, may hold the secret of a webhook: `/hooks/T024BE7`, but not `/v1/orders`. */
export const SECRET_PATH = /[^/ ]{17}|[^/ ]{3}\d|\d[^/ ]{3}/;
