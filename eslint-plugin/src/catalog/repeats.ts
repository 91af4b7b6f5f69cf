// Facts about repeats that hold across SDKs.

/** The methods of a workflow's `step` or `context` at which it may go to sleep. */
export const STEP_METHOD = /^(run|do|step|wait|sleep|sleepUntil|waitFor\w+|invoke|sendEvent|call|notify|infer|wrap)$/;

/** Slack takes a POST for all its methods. Few of them add something. */
export const SLACK_SETS_ONLY = /slack\.com\/api\/(?!chat\.(post|schedule|me)|\*)/;

/** The members that lead to the id of a tool call in a model's answer, for code that runs the calls itself. */
export const ID_OF_TOOL_CALL =
  /(^|\.)(tool_?calls?|tool_?uses?(Blocks?)?|messages\.create\.content)(\.(\[\]|\d|find|filter))*\.(id|toolCallId)$|responses\.create\..*\.call_id$/i;

/** The options by which a tool asks a person before each call. */
export const APPROVAL_OPTIONS = ["needsApproval", "requireApproval"];
