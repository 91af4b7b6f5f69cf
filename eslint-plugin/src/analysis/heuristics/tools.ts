// What gives away a tool that no catalogued SDK declares.

/** A value by which one handler picks among tools or actions: `toolName`, `action`, but not `status`. */
export const PICKS_BRANCH = /^(name|tool|(tool|function|func|fn)_?name|action|operation|op|command|method|mode)$/i;

/** The member that does the work: `execute`, `handler`, but not `render`. */
export const RUNS_TOOL =
  /^((run|execute)Tool|execute|executor|exec|perform|handler|handle|run|func|fn|invoke|call|_call|callback|cb|process|implementation|function)$/;

/** The member that describes the input: `inputSchema`, `parameters`, but not `output`. */
export const HOLDS_SCHEMA = /^(input_?schema|parameters|schema|params|args|arguments|argsSchema|paramsSchema|input)$/i;

/** The start of a factory that may take a server first: `registerTool`, `defineTool`, but not `callTool`. */
export const DECLARES_TOOL = /^(register|define|create|add|make)/;

/** A first parameter that is no input: `toolCallId`, `_callId`, `_id`, but not `orderId`. */
export const CALL_ID = /^_?(toolCallId|callId|toolUseId)$|^_id$/;

/** A member that only a tool has: `inputSchema`, `input_schema`, but not `schema`. */
export const INPUT_SCHEMA = /^input_?schema$/i;

/** The member that may hold the description: `definition`, `meta`, but not `options`. */
export const HOLDS_DEFINITION = /^(tool|definition|schema|spec|meta|metadata|config)$/;

/** A function that makes one: `defineTool`, but not `toolbar`. */
export const TOOL_FACTORY = /tool$/i;

/** A class that is one: `RefundTool`, `ToolHandler`, but not `Toolbox`. */
export const TOOL_CLASS = /Tool(Base|Handler)?$/;

/** A decorator that declares one: `Tool`, `CreateAction`, but not `Injectable`. */
export const TOOL_DECORATOR = /(^tool|Tool|^CreateAction)$/;

/** A function that serves them all: `handleToolCall`, `executeTool`, `runFunctionCall`, but not `listTools`. */
export const RUNS_ANY_TOOL = /^(handle|execute|run|call|dispatch|invoke|process)\w*(Tool(Call|Use)?|FunctionCall)$/;

/** A value that names one: `name`, `tool_name`, `functionName`, but not `userName`. */
export const TOOL_NAME = /^(name|tool|(tool|function|func|fn)_?name)$/i;

/** What a loop or a factory that makes many knows each by: `name`, `method`, but not `description`. */
export const NAMES_ONE_OF_MANY = /^(name|method|tool|(tool|function|func|fn)_?name)$/i;

/** The type of what one answers: `ToolResult`, `CallToolResult`, `ToolExecutionResult`, but not `ToolResultBlock`. */
export const TOOL_RESULT_TYPE = /Tool(Call|Execution|Handler)?(Result|Response|Output)$/;

/** What the name of its function has before its own: `executeRefund`, `handleRefund`, but not `handler`. */
export const BEFORE_TOOL_NAME = /^(execute|handle|run)(?=[A-Z])/;

/** A value that names one of its actions: `action`, `operation`, but not `type`. */
export const ACTION_NAME = /^(action|operation|op|command)$/i;

/** The object that holds its inputs: `args`, `arguments`, but not `params`. */
export const HOLDS_INPUT = /^(args|arguments|input)$/;

/** What a description may say before its verb: `Use this tool to`, `This tool will`. */
export const BEFORE_THE_VERB =
  /^\W*((use )?this (tool|action|function) |tool )?(will |can be used |is used |allows you )?(to )?/i;

/** The name of a function that makes a tool, with the rest of it: `createSearchTool`, but not `creates`. */
export const NAMED_AFTER_FACTORY = /^(?:create|make|build|get)([A-Z]\w*)$/;

/** A function or a class that makes one of what it is given: `createToolBinding`, `DynamicTool`, but not `toolbar`. */
export const MAKES_TOOL = /^(create|define|make|build|register|add)\w*Tool|Tool$|^tool$/;

/** The link of a builder that names it: `withName`, `name`, but not `rename`. */
export const GIVES_NAME = /^(with|set)?(name|id)$/i;

/** The link that describes it: `withDescription`, `describe`, but not `withTitle`. */
export const GIVES_DESCRIPTION = /^(with|set)?descri(ption|be)$/i;

/** A member that makes a tool, and says nothing of which: `create`, `factory`, but not `createOrder`. */
export const ONLY_MAKES = /^(create|make|build|factory)$/;

/** The words of one that runs whatever a model writes: `bash`, `run command`, `shell tool`, but not `list commands`. */
export const RUNS_ANY_COMMAND =
  /^(bash|shell|exec|terminal|(run|execute) (bash|shell|(shell |terminal )?command))( tool)?$/;
