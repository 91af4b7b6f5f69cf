// Signs that code, and not only the model, reads a tool's answer. A match only withholds a fix.

/** A method by which code runs a tool itself: `execute`, `callTool`, but not `describe`. */
export const CALLS_TOOL = /^(execute|invoke|func|run|handler|callback|callTool)$/;

/** How a framework hands answers to the program: `toolResults`, `"tool-result"`, but not `toolCalls`. */
export const GIVES_ANSWERS = /\b((static|dynamic)T|t)oolResults\b|["']tool-result["']|\btoolUseBehavior\b/;

/** A method that searches a text: `includes`, `startsWith`, but not `trim`. */
export const LOOKS_AT_TEXT = /^(test|exec|match|search|includes|indexOf|startsWith|endsWith)$/;

/** A call that depends on a text's form: `parse`, `deepEqual`, but not `log`. */
export const TAKES_APART = /^(parse\w*|Number|expect|\w*[eE]qual)$/;
