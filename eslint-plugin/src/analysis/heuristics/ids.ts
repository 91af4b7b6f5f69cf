// Which ids tell one action from another. These are tested against a name's words.

/** Whom an action is for, which many actions share: `customer id`, `email`, but not `order id`. */
export const OWNER_ID =
  /\b(customer|user|account|tenant|org|organi[sz]ation|team|workspace|company|merchant|vendor|seller|member|recipient|thread|conversation|chat|channel|agent|wallet)( id)?$|^(to|email)$|\bemail$/;

/** An owner with many people in it: `team id`, but not `user id`. */
export const GROUP_ID = /\b(tenant|org|organi[sz]ation|team|workspace|company)( id)?$/;

/** One of those: `user id`, `to`, but not `team id`. */
export const PERSON_ID = /\b(customer|user|member|recipient)( id)?$|^to$|\bemail$/;

/** The label of a call that makes an owner: `customers.create`, but not `charges.create`. */
export const MAKES_OWNER = /\b(customer|account|contact|user)s(\.create)?$/;

/** Something that happens, of which an owner has many: `order id`, `event id`, but not `user id`. */
export const OCCURRENCE_ID =
  /\b(message|comment|reply|alert|notification|order|payment|invoice|refund|booking|ticket|turn|event) id$/;

/** How an action is done, and not which one it is: `price id`, `template id`, but not `invoice id`. */
export const SETTING_ID =
  /\b(method|source|card|price|plan|template|audience|location|trace|request|correlation|session|call|client|app|project) id$/;

/** How much: `amount`, `total cents`, but not `account`. */
export const AMOUNT = /\b(amount|cents|total|quantity)\b/;

/** Ids of things that have parts, each with the ids of its parts. */
export const PARTS_OF: readonly (readonly [parent: RegExp, part: RegExp])[] = [
  [
    /\b(order|payment|payment intent|charge|invoice|subscription|cart|booking|transaction|capture)( id)?$/,
    /\b(line|item|installment|shipment|milestone|refund|return|seat) id$|\bsku$/,
  ],
  [/\bsubscription id$/, /\binvoice id$/],
  [/\b(ticket|issue|case|post|document|pull request) (id|number)$/, /\b(comment|reply|note) id$/],
  [/\b(campaign|newsletter|broadcast|batch) id$/, /\b(recipient|subscriber|contact)( id| email)?$/],
];
