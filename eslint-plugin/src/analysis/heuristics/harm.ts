import { wordsIn } from "../../catalog/words.ts";
import { ONLY_SOUNDS_LIKE_READING, READ_VERB, WRITE_VERB } from "./verbs.ts";

// What the name of an action, such as a tool, a method or a route, says that a second one would do.

/** A repeat moves money, reaches a person, or makes a second thing that somebody must find and undo. */
export type Harm = "money" | "message" | "duplicate";

/** What is withdrawn with no money moving: `offer`, `application`, but not `deposit`. */
export const PROPOSAL = /^(offer|application|bid|proposal|consent|invitation|invite|submission|complaint)s?$/;

/** A verb that moves money, whatever follows it: `refund`, `withdraw`, `buy`, but not `cancel`. */
export const PAYS =
  /^(pay|repay|charge|refund|payout|disburse|donate|airdrop|tip|topup|recharge|withdraw|deposit|buy|sell|purchase|trade|stake|lend|borrow|bet)$/;

/** A verb that moves money unless it names something else to move: `transfer`, `swap`, but not `move`. */
export const MOVES_VALUE = /^(transfer|swap|bridge|mint)$/;

/** A verb that reaches a person: `notify`, `reply`, `tweet`, but not `read`. */
export const REACHES_PERSON =
  /^(notify|reply|forward|email|mail|sms|text|dm|tweet|retweet|comment|invite|announce|broadcast|dial|message|escalate)$/;

/** Those of them that are never a noun: `notify`, `announce`, but not `email`. */
export const TELLS = /^(notify|announce)$/;

/** A verb that takes a place or a time: `book`, `reserve`, but not `reorder`. */
export const BOOKS = /^(book|reserve|order)$/;

/** A verb that makes the thing which follows it: `create`, `place`, `submit`, but not `update`. */
export const MAKES =
  /^(create|add|insert|new|make|place|submit|open|file|raise|issue|post|publish|send|schedule|initiate|dispatch|start|execute|process|stage|log|record|register|outbound|manage|write|leave)$/;

/** A verb whose second run leaves things as the first did: `update`, `cancel`, `upsert`, but not `create`. */
export const SETS_STATE =
  /^(update|edit|modify|patch|put|set|upsert|ensure|sync|change|rename|move|replace|delete|remove|clear|cancel|close|void|reopen|archive|trash|restore|mark|enable|disable|assign|approve|reject|complete|confirm|capture|resolve|merge|reschedule|draft|prepare|build|sign|quote|save|download|import|export|pin|like|react|subscribe|unsubscribe|claim|harvest|collect|revoke|go|navigate)$/;

/** Money, or one movement of it: `payment`, `refunds`, `usdc`, but not `report`. */
export const MONEY_THING =
  /^(payment|charge|refund|payout|transfer|withdrawal|deposit|trade|swap|transaction|tx|purchase|donation|disbursement|money|fund|credit|tip|bet|position|pix|ach|wire|crypto|coin|usdc|usdt|eth|ethereum|btc|bitcoin|sol|solana|erc20)s?$/;

/** What reaches a person: `email`, `comments`, `sms`, but not `event`. */
export const MESSAGE_THING =
  /^((e?mail|message|msg|sms|mms|text|notification|comment|reply|tweet|post|toot|invite|invitation|dm|announcement|newsletter|alert|call|fax|letter|whatsapp|telegram|slack|discord)s?|replies)$/;

/** What does harm in duplicate: `order`, `bookings`, `ticket`, but not `folder`. */
export const SINGULAR_THING =
  /^(order|booking|reservation|appointment|ticket|invoice|bill|expense|shipment|meeting|visit|prescription|enroll?ment|incident|issue)s?$/;

/** The same, where a tool is named for making one. As tables and routes they mostly hold a program's own affairs: `task`, `event`, but not `tag`. */
export const WORK_ITEM = /^(task|job|item|event|lead|deal|case|reminder|cron|automation|schedule)s?$/;

/** What is only made ready, or set up: `draft`, `template`, `link`, but not `batch`. */
export const PREPARATION =
  /^(draft|template|link|url|session|token|webhook|hook|label|tag|folder|list|filter|rule|config|setting|type|method|source|category|categorie|status|state|intent|quote|preview|report|summary|field|column|attachment|reaction|domain|channel|account|address|identity|key|log|history|typing|indicator|action|data|context|prompt|content|body|schema|payload|instruction|id)s?$/;

/** Those of them that can also be bought or booked: `tokens`, `session`, `domain`, but not `link`. */
export const FOR_SALE = /^(session|token|label|tag|domain|account|key)s?$/;

/** What is sent to a program, and not to a person: `command`, `keys`, `agent`, but not `customer`. */
export const FOR_A_PROGRAM =
  /^(command|key|keystroke|request|response|input|signal|event|heartbeat|ping|metric|telemetry|progress|update|agent|subagent|session|assistant|model|llm|prompt|worker|queue|terminal|process|socket|stream|thread|run|sandbox|test|tool|function|rpc|speech|sql)s?$/;

/** A word after which a name goes on to say for whom or how: `to`, `with`, but not `order`. */
export const PREPOSITION = /^(to|for|from|with|in|into|on|by|via|as|at|and|or|using|of)$/;

/** A word that tells what kind of code it is, and not what that does: `tool`, `client`, `v2`, but not `order`. */
export const NAMES_CODE = /^(tool|handler|v\d+|async|service|client|api|repo|repository|manager|provider|sdk|json)$/;

/** `reassign` and `unpin` set a state as their stems do, and `resend` sends. */
function withoutPrefix(word: string): string {
  const stem = word.replace(/^(re|un)/, "");
  return !SETS_STATE.test(word) && (SETS_STATE.test(stem) || word === "resend") ? stem : word;
}

const isVerb = (word: string): boolean =>
  [MAKES, SETS_STATE, PAYS, MOVES_VALUE, READ_VERB, WRITE_VERB].some((verbs) => verbs.test(word));

/** `send_email` and `order_create` do harm. `update_order` and `create_email_template` do `none`. Undefined if the name does not tell. */
export function harmOfAction(name: string, takesWorkItems = false): Harm | "none" | undefined {
  const all = wordsIn(name)
    .map(withoutPrefix)
    .filter(
      (word, at, words) => !NAMES_CODE.test(word) || (/^requests?$/.test(words[at + 1] ?? "") && word === "service"),
    );
  // `create and post order` is judged by its second verb, which has the object.
  if (all.length > 3 && all[1] === "and" && MAKES.test(all[0] ?? "") && MAKES.test(all[2] ?? "")) all.splice(0, 2);
  // In `resend_create_contact` and `notify_add_rule`, the first word is the product.
  if (all.length > 2 && /^(create|add|delete|remove|list|get)$/.test(all[1] ?? "") && !isThing(all[0] ?? "", true))
    all.shift();
  const end = all.findIndex((word, at) => at > 0 && PREPOSITION.test(word));
  const [words, rest] = end < 0 ? [all, []] : [all.slice(0, end), all.slice(end + 1)];
  // In `issue_update` and `refund_list`, the first word only looks like a verb.
  const plain = words.findIndex((word) => isVerb(word) && !isThing(word, true));
  const mayBeVerb = (word: string, at: number): boolean =>
    (isVerb(word) || REACHES_PERSON.test(word) || BOOKS.test(word)) &&
    (at === 0 || !isThing(word, true) || /^(reply|post)$/.test(word));
  // In `notify_status_change`, it is the last word that does.
  const opensWithTelling = TELLS.test(words[0] ?? "");
  const at = opensWithTelling ? 0 : plain >= 0 ? plain : words.findIndex(mayBeVerb);
  const verb = words[at];
  if (verb === undefined) return undefined;
  const objects = at < words.length - 1 ? words.slice(at + 1) : words.slice(0, at);
  const isSold = verb === "close" && objects.some((word) => /^positions?$/.test(word));
  if (isSold || (verb === "launch" && /^(token|coin)s?$/.test(objects.at(-1) ?? ""))) return "money";
  if (verb === "set" && /^(reminder|alarm)s?$/.test(objects.at(-1) ?? "")) return "duplicate";
  if (verb === "post" && /^(thread|channel|chat)$/.test(objects.at(-1) ?? "")) return "message";
  if (ONLY_SOUNDS_LIKE_READING.test(all.slice(at).join(" "))) return undefined;
  if (READ_VERB.test(verb) || SETS_STATE.test(verb)) return "none";
  if (verb === "withdraw" && objects.some((word) => PROPOSAL.test(word))) return "none";

  const head = objects.at(-1) ?? "";
  const hasMoney = [...objects, ...rest].some(
    (word) => MONEY_THING.test(word) || /^(token|wallet|account|asset)s?$/.test(word),
  );
  if (MOVES_VALUE.test(verb)) return hasMoney || words.length + rest.length === 1 ? "money" : undefined;
  if (verb === "send" && /^tokens?$/.test(head)) return "money";
  const isBought = (PAYS.test(verb) || BOOKS.test(verb)) && at < words.length - 1 && FOR_SALE.test(head);
  if (!isBought && (verb === "send" ? SIGN_OF_PRESENCE : PREPARATION).test(head)) return "none";
  if (verb !== "send" && objects[0] === "draft") return "none";
  // What is owed can be paid only once.
  if (PAYS.test(verb)) return verb === "pay" && /^invoices?$/.test(head) ? "none" : "money";
  if (BOOKS.test(verb) || (verb === "schedule" && (head === "calendar" || (!head && takesWorkItems))))
    return "duplicate";
  const harm = MAKES.test(verb) ? harmOfThing(objects, takesWorkItems && verb !== "send") : undefined;
  // Before `message`, `signal` is the messenger.
  const isForProgram = [...words, ...rest].some((word) => FOR_A_PROGRAM.test(word) && !(word === "signal" && harm));
  if (harm === "message" || (!harm && (verb === "send" || REACHES_PERSON.test(verb))))
    return isForProgram && !/^(reply|comment)/.test(verb) ? "none" : "message";
  return harm;
}

const isThing = (word: string, takesWorkItems: boolean): boolean => harmOfThing([word], takesWorkItems) !== undefined;

/** What making one more of a thing does, by its last word: `purchase order` is an order. */
export function harmOfThing(words: readonly string[], takesWorkItems = false): Harm | undefined {
  const head = words.at(-1) ?? "";
  if (MONEY_THING.test(head)) return "money";
  if (/^calls?$/.test(head) && words.length > 1 && !/^(phone|voice|outbound|video)$/.test(words.at(-2) ?? ""))
    return undefined;
  if (MESSAGE_THING.test(head)) return "message";
  const isRequest = /^(service|leave|support) requests?$/.test(words.slice(-2).join(" "));
  // In `timeline item` or `tracking event`, the first word makes it something else.
  const isWorkItem =
    WORK_ITEM.test(head) && (words.length === 1 || /^(calendar|cron|scheduled|recurring)$/.test(words.at(-2) ?? ""));
  return SINGULAR_THING.test(head) || isRequest || (takesWorkItems && isWorkItem) ? "duplicate" : undefined;
}

/** A column that holds money: `balance`, `credits_left`, but not `views`. */
export const HOLDS_MONEY = /balance|credits?(?![a-z])|cents|funds/i;

/** A field that says how much money: `amount`, `amount_cents`, `cents`, but not `count`. */
export const SUM_OF_MONEY = /^amount|cents$/i;

/** A field by which a service or a unique index can know a repeat: `clientOrderId`, `dedupe_key`, `external_id`, but not `customerId`. */
export const IDENTIFIES_REQUEST =
  /idempoten|dedup|^(client|external|request|provider|stripe|source|transaction|txn?)_?\w*(id|oid)$|[a-z]_?(payment|event)_?id$|^(id|key|hash|nonce|reference|(client|order|payment)_?ref\w*)$/i;

/** A field of what is sent that shows a person at the other end: `to`, `chatId`, but not `QueueUrl`. */
export const ADDRESSES_PERSON = /^(to|recipients?|subject|chat_?id|phone\w*|email\w*|channel)$/i;

/** What a chat shows for a moment, or only once: `typing`, `reaction`, but not `voice`. */
export const SIGN_OF_PRESENCE = /^(typing|action|indicator|presence|reaction|seen|read|ack)s?$/;

/** What is sent again and again to show that a client is alive: `heartbeat`, `keep-alive`, but not `heartbeat-alert`. */
export const SIGN_OF_LIFE = /^(heart-?beats?|keep-?alive)$/i;

/** A call that is given a transaction which is not yet signed: `deserialize`, `signTransaction`, but not `signIn`. */
export const TAKES_UNSIGNED = /^(deserialize|sign(All)?Transactions?|signAndSend\w*|signTypedData)$/;

/** How a description warns of a cost: `moves real money`, `real funds`, but not `real time`. */
export const SAYS_IT_SPENDS = /\breal (money|funds)\b/i;

/** The verb of a tool that leaves the act to someone else: `build`, `prepare`, but not `confirm`. */
export const ONLY_PREPARES = /^(build|prepare|quote)$/;

/** A tool that is handed a signed transaction, which a chain applies once: `send raw transaction`, `submit signed tx`, but not `sign and send transaction`. */
export const RELAYS_SIGNED = /\b(raw|signed) (transaction|txn?)s?$/;

/** A name whose ending tells how it is called, and not what it does: `sendMailSync`, `payAsync`, but not `syncOrders`. */
export const CALL_STYLE_SUFFIX = /(Sync|Async)$/;
