// What people call the parts of the code that runs a model's tool calls, a command or a delivered event.

/** A model's tool calls, or one of them: `tool_calls`, `pendingToolCalls`, `tool_use`, `FunctionCall`, but not `calls`. */
export const TOOL_CALLS = /(tool|function)[-_]?(call|use)/i;

/** What tells whether a model's answer has any: `toolCalls`, `stop_reason`, `finish_reason`, but not `content`. */
export const TELLS_OF_CALLS = new RegExp(`${TOOL_CALLS.source}|^(stop|finish)_?reason$`, "i");

/** The member of a tool call that holds its input: `arguments`, `input`, `args`, but not `id`. */
export const INPUT_OF_CALL = /^(arguments|input|args)$/;

/** The one that holds its id: `id`, `call_id`, `toolCallId`, but not `orderId`. */
export const ID_OF_CALL = /^(id|(tool_?)?call_?id)$/i;

/** The text of a call's arguments: `arguments`, `partial_json`, `rawArgs`, `inputJson`, but not `content`. */
export const ARGUMENTS_TEXT =
  /^(arguments|partial_?json)$|^(raw|tool)_?(args|arguments|input)$|^(args?|arguments|input)_?(json|text|str|string|buffer|raw)$/i;

/** A piece of those arguments as a stream gives it: `partial_json`, `input_json_delta`, but not `json`. */
export const ARGUMENTS_PIECE = /^(partial_json|input_json_delta)$|function_call_arguments\.delta/;

/** A function that runs a tool: `execute`, `runTool`, `callTool`, `handler`, but not `emit`. */
export const RUNS_TOOL = /^_?(execute|exec|run|call|invoke|handle|dispatch|perform)(r?$|[A-Z_])/;

/** What shows that code knows of a killed command: `signal`, `timedOut`, `killed`, but not `stderr`. */
export const KNOWS_OF_KILL =
  /^sig(nal(Code)?|int|term|kill)?$|killed|timed_?out|didTime|aborted|cancell?ed|terminated/i;

/** A test for an error that only pauses a run: `isGraphInterrupt`, `isGraphBubbleUp`, but not `isTimeout`. */
export const TESTS_FOR_SIGNAL =
  /Interrupt|BubbleUp|ParentCommand|Elicitation|ContinueAsNew|(Delayed|Children)Error|ControlFlow/i;

/** The words for what a sender gives each delivery: `event id`, `message sid`, `x github delivery`, but not `user id`. */
export const DELIVERY_ID = /\b(event|evt|message|msg|update|webhook|notification|delivery) s?id\b|\bdelivery\b/;

/** The words for a record of what has come before: `seen ids`, `processed event`, `dedupe`, but not `orders`. */
export const SEEN_BEFORE = /\b(seen|processed|handled|dedup\w*|duplicate|idempoten\w+|webhook events?)\b/;

/** A call that makes such a record: `add`, `setIfAbsent`, `markSeen`, but not `has`. */
export const MARKS = /^(add|sadd|put|create|insert|upsert|query|set(nx|ex|NX|Ex|If\w+)?$|mark|record|remember|claim)/;

/** A call after which a broker forgets a message: `ack`, `ackAll`, `completeMessage`, but not `nack`. */
export const ACKNOWLEDGES = /^(x?ack|xAck|ackAll|acknowledge|completeMessage)$/;

/** A call that gives an event another chance: `del`, `releaseClaim`, `nack`, `markFailed`, but not `error`. */
export const RELEASES =
  /^(del|delete|srem|sRem|unlink|remove|release|unmark|unclaim|forget|clear|rollback|nack|retry|re?queue|enqueue|deadLetter)|Failed$/;

/** A function that does the work for an event: `handleEvent`, `processOrder`, `runAgent`, but not `parse`. */
export const DOES_WORK = /^(handle|process|run|dispatch|execute|fulfil|provision|deliver|respond|answer|on[A-Z])/;

/** A function that may send or pay: `sendReceipt`, `notifyOwner`, `refundOrder`, but not `render`. */
export const MAY_SEND_OR_PAY = /^(send|notify|e?mail|reply|deliver|charge|pay|refund|transfer)([A-Z]|$)/;

/** A function after which a serverless platform may freeze the process: `POST`, `handler`, but not `post`. */
export const ANSWERS_REQUEST = /^(GET|POST|PUT|PATCH|DELETE|handler|scheduled)$/;

/** A call that streams a model's answer: `streamText`, `createUIMessageStream`, but not `createReadStream`. */
export const STARTS_STREAM = /^(stream(Text|Object)|\w+UIMessageStream\w*)$/;

/** A callback until whose end such a stream stays open: `onFinish`, `onStepFinish`, but not `onChunk`. */
export const ENDS_STREAM = /^on(Step)?Finish$/;

/** A call that checks a value against a schema: `safeParse`, `validateInput`, but not `stringify`. */
export const VALIDATES = /^((safeP|p)arse(Async)?|validate\w*)$/;

/** The words for a claim that is meant to end: `lock order`, `lease`, but not `seen event`. */
export const HELD_FOR_A_WHILE = /\b(lock|lease|mutex)\b/;

/** A call that answers a request: `res.sendStatus`, `reply.send`, but not `request.json`. */
export const SENDS_RESPONSE = /^(res|response|reply)\.(sendStatus|status|json|send|end)$/;

/** A call that listens for what a person does in a chat, which is never delivered twice: `command`, `action`, but not `consume`. */
export const LISTENS_TO_PERSON = /^(command|action|view|shortcut|options)$/;
