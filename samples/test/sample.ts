import type { IntegrityTest } from "surefoot-runtime/testing";

/** Ends something that a sample has started. */
export type Defer = (stop: () => unknown) => void;

/** A line that the cure needs and a fix cannot choose. It is added only if the fix's message holds `askedFor`. */
export interface SetUp {
  askedFor: string;
  file: string;
  imports: string[];
  line: string;
  /** The line that it takes the place of. By default it goes last. */
  replaces?: string;
}

export const storeIn = (file: string): SetUp => ({
  askedFor: "configure({ store",
  file,
  imports: ['import { configure } from "surefoot-runtime";', 'import { fileStore } from "surefoot-runtime/file";'],
  line: 'configure({ store: fileStore(new URL("../guards", import.meta.url)) });',
});

export interface Sample<State = unknown, Input = unknown> {
  /** What goes wrong, in a few words. */
  title: string;
  preset?: "strict";
  setUp?: SetUp;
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
