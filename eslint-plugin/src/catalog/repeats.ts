// What repeats an effect, and what people call the things that stop a repeat.

/** The methods of a workflow's `step` or `context` at which it may go to sleep. */
export const STEP_METHOD = /^(run|do|step|wait|sleep|sleepUntil|waitFor\w+|invoke|sendEvent|call|notify|infer|wrap)$/;

/** A helper that is out of sight and says that it retries, and not on what. */
export const PLAIN_RETRY_HELPER = /^(with)?(retry|retries|backoff)(With(Exponential)?Backoff|Async)?$/i;

/** Words, in a path or a function's name, by which a POST is known to add something each time. */
export const ADDS_SOMETHING =
  /\b(create|add|send|notify|announce|publish|reply|invite|pay|book|slack|discord|telegram)\b|\b(charge|payment|payout|refund|transfer|order|booking|ticket|issue|comment|message|e?mail|sms|notification|alert|shipment|invoice)s?( url)?$/;
/** A POST with these words asks, signs in or reports on the program, or its receiver expects repeats. */
export const ADDS_NOTHING =
  /\b(get|list|search|query|read|token|auth|session|login|completions?|embeddings?|llm|model|generate|logs?|metrics?|telemetry|analytics|track|clicks?|page ?views?|traces?|heartbeat|upsert|update|sync|rpc|mcp|upload|methods|status|details)\b/;

/** An event for an address that somebody has registered. Its receiver has to expect repeats. */
export const DELIVERS_EVENT = /^(?!.*\b(slack|discord|telegram|teams)\b).*\b(webhooks?|callback)\b/;
/** A header by which the receiver of an event knows a repeat. */
export const EVENT_ID_HEADER = /(webhook|delivery|event|message|dedup\w*)-id$|-delivery$/i;
/** A function that sends whatever it is given. */
export const SENDS_ANYTHING = /\b(request|fetch|http)\b|^send( (with|data|payload|json|batch)\b|$)/;
/** Slack takes a POST for all its methods. Few of them add something. */
export const SLACK_SETS_ONLY = /slack\.com\/api\/(?!chat\.(post|schedule|me)|\*)/;

/** Ids that many actions share, because they name who the action is for. */
export const OWNER_ID =
  /\b(customer|user|account|tenant|org|organi[sz]ation|team|workspace|company|merchant|vendor|seller|member|recipient|thread|conversation|chat|channel|agent|wallet)( id)?$|^(to|email)$|\bemail$/;
/** An owner that has many people in it, and one of those. */
export const GROUP_ID = /\b(tenant|org|organi[sz]ation|team|workspace|company)( id)?$/;
export const PERSON_ID = /\b(customer|user|member|recipient)( id)?$|^to$|\bemail$/;
/** The label of a call that makes such an owner. */
export const MAKES_OWNER = /\b(customer|account|contact|user)s(\.create)?$/;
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
/** Ids of things that happen, of which an owner has many. Work for one of them cannot stand for another's. */
export const OCCURRENCE_ID =
  /\b(message|comment|reply|alert|notification|order|payment|invoice|refund|booking|ticket|turn|event) id$/;
/** Ids that say how an action is done, and not which one it is. */
export const SETTING_ID =
  /\b(method|source|card|price|plan|template|audience|location|trace|request|correlation|session|call|client|app|project) id$/;
export const AMOUNT = /\b(amount|cents|total|quantity)\b/;

/** The description of a tool's input tells the model to make a value up, unless it also says when to keep it. */
export const ASKS_FOR_FRESH_VALUE =
  /\b(generate|make up|invent|create|use|provide|supply|pass)\b[^.]{0,30}\b(new|fresh|random)\b|\b(fresh|random|newly generated)\s+(uuid|key|id|value|string)|\b(generate|make up|invent)\b[^.]{0,30}\b(uuid|unique)|\b(unique|different|new)\b[^.]{0,30}\b(per|each|every) (call|attempt|invocation|time|request)|\bunique (uuid|guid)\b[^.]{0,20}\bthis (call|request)/i;
export const EXPLAINS_REUSE =
  /re-?use|\bsame\b|(will be|is|auto-?) ?generated|if (not|omitted|absent|none)|defaults? to/i;
/** The members that lead to the id of a tool call in a model's answer, for code that runs the calls itself. */
export const ID_OF_TOOL_CALL =
  /(^|\.)(tool_?calls?|tool_?uses?(Blocks?)?|messages\.create\.content)(\.(\[\]|\d|find|filter))*\.(id|toolCallId)$|responses\.create\..*\.call_id$/i;

/** Words by which an answer warns against a blind second try, without calling the outcome unknown. */
export const WARNS_OF_REPEAT =
  /\b(can ?not|can t|could ?n[o ]t|unable to) (tell|confirm|say)|\b(not (known|sure|confirmed)|unsure|unclear|possibly|maybe|may have|in flight)\b|\b(verify|check)( \w+){0,4} before|\b(do not|don t) (re\w+|\w+( \w+)? again)\b/;
