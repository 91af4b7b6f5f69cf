// Which values say whose turn it is, and which. These are tested against the words of a value's last two names.

/** Who is served: `user id`, `session tenant id`, but not `order id`. */
export const SERVED_ID =
  /\b(user|tenant|org|organi[sz]ation|account|customer|team|workspace|project|member|viewer) (id|sub)$/;

/** Where they talk: `chat id`, `event thread ts`, but not `chat title`. */
export const CONVERSATION_ID = /\b(chat|thread|conversation|session|channel|room) (id|ts)$/;

/** The user's message: `message id`, `body user message id`, but not `parent message id`. */
export const MESSAGE_ID =
  /^((body|req|request|input|params|event|payload|data) )?(user )?(message|msg|turn) (message )?id$/;

/** A variable that holds who is served: `user`, `current user`, `session`, but not `user message`. */
export const SERVED =
  /^((current|authed|authenticated) )?(user|session|auth|account|viewer|customer|tenant|identity|claims)$/;

/** A call or option that takes the messages as the client sent them: `convertToModelMessages`, `uiMessages`, but not `system`. */
export const TAKES_CLIENT_MESSAGES = /^(convertTo(Model|Core)Messages|(ui|original)Messages)$/;

/** Whom or where an effect reaches: `to`, `channel`, but not `subject`. */
export const ADDRESS_FIELD = /^(to|channel|destination|repo|owner|address)$/;

/** What only carries a request: `client`, `headers`, but not `order`. */
export const MEANS_FIELD =
  /^(client|db|tx|ctx|context|env|config|options|opts|init|headers|signal|method|req|request|extra|logger)$/;

/** An option that names a framework's thread: `thread_id`, `threadId`, but not `threshold`. */
export const NAMES_THREAD = /^thread(_id|Id)?$/;

/** What the answer to a request from nobody holds: `401`, `Unauthorized`, but not `404`. */
export const REFUSES_STRANGER = /^40[13]$|unauth|forbidden/i;

/** An option of a turn whose values its tools get: `context`, `configurable`, `tools`, but not `messages`. */
export const REACHES_TOOLS = /^(tools|configurable|(experimental_|runtime|request)?context)$/i;
