// What shows that a name is the one by which a model calls a tool.

/** `call.function.name`, `toolCalls[0].name` and `toolName`, as the members that lead to it. */
export const isNameOfToolCall = (members: readonly string[]): boolean =>
  /(^|\.)(function\.name|(tool|function)_?name|(tool|function)_?calls?\..*name)$/i.test(members.join("."));

/** In code that tests for a `tool_use` block, any `name` that is no constant may be a block's. */
export const mayBeNameOfBlock = (members: readonly string[]): boolean => members.at(-1) === "name";
