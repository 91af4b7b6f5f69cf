import type { IntegrityTest } from "surefoot-runtime/testing";

/** Ends something that a sample has started. */
export type Defer = (stop: () => unknown) => void;

export interface Sample<State = unknown, Input = unknown> {
  /** What goes wrong, in a few words. */
  title: string;
  /** Its repair needs a store, so `surefoot init` comes first. */
  needsStore?: true;
  /** The options of `surefoot fix`. By default `--unsafe`. */
  flags?: string[];
  /** Starts the world, and loads the program from `source`: a copy of `src`, faulty or repaired. */
  start(source: URL, defer: Defer): Promise<IntegrityTest<State, Input, unknown>>;
}

interface AiTool<Input> {
  execute(input: Input, options: { toolCallId: string; messages: [] }): unknown;
}

/** Calls a tool as the AI SDK does, with a new call id each time. */
export function callTool<Input>(tool: AiTool<Input>, input: Input): unknown {
  return tool.execute(input, { toolCallId: crypto.randomUUID(), messages: [] });
}
