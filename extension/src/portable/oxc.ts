// Stands in for project/oxc.ts in the extension: the same parser, as WebAssembly, so one build runs on every platform.
import { readFileSync } from "node:fs";
import { instantiateNapiModuleSync, type WASIInstance } from "@emnapi/core";
import { asyncWork, tsfn } from "@emnapi/core/plugins";
import { createContext } from "@emnapi/runtime";
import { WASI } from "@tybys/wasm-util";
import type { ParserOptions } from "oxc-parser";
import { jsonParseAst } from "oxc-parser/src-js/wrap";
import { mayNestDeeply } from "../../../eslint-plugin/src/project/nesting.ts";
import type { OxcResult } from "../../../eslint-plugin/src/project/oxc.ts";

interface Parser {
  readonly memory: WebAssembly.Memory;
  parseSync(path: string, text: string, options: ParserOptions): Omit<OxcResult, "program"> & { program: string };
}

const PAGES = { initial: 1024, maximum: 32_768 };
// WebAssembly never gives memory back, so an instance that a large file has swollen is replaced.
const MAX_KEPT_BYTES = 128 * 2 ** 20;
const MAX_TREE_DEPTH = 1000;

const compiled = new WebAssembly.Module(readFileSync(new URL("parser.wasm", import.meta.url)));
let parser: Parser | undefined;

/** Throws a RangeError when the code is nested too deeply. */
export function parseWithOxc(path: string, text: string, options: ParserOptions): OxcResult {
  const running = parser ?? instantiate();
  parser = undefined; // After a trap, its state cannot be trusted.
  // The list of imports and exports is left unread: nothing needs it, and it takes a quarter of the time.
  const { program, comments, errors } = running.parseSync(path, text, options);
  const result = { program: jsonParseAst(program), comments, errors };
  if (running.memory.buffer.byteLength <= MAX_KEPT_BYTES) parser = running;
  if (mayNestDeeply(text) && isDeeperThan(MAX_TREE_DEPTH, result.program)) throw new RangeError("nested too deeply");
  return result;
}

function instantiate(): Parser {
  const memory = new WebAssembly.Memory(PAGES);
  // With a MessageChannel it listens for the end of the process, which would keep a replaced instance alive.
  const context = createContext({ features: { MessageChannel: undefined } });
  const { napiModule } = instantiateNapiModuleSync(compiled, {
    context,
    asyncWorkPoolSize: 0,
    plugins: [asyncWork, tsfn],
    // With no access to files, and with standard output kept for the protocol.
    wasi: new WASI({ version: "preview1", print: console.error, printErr: console.error }) as WASIInstance,
    overwriteImports: (imports) => ({
      ...imports,
      env: { ...imports.env, ...imports.napi, ...imports.emnapi, memory },
    }),
    beforeInit({ instance: { exports } }) {
      for (const name in exports) if (name.startsWith("__napi_register__")) (exports[name] as () => void)();
    },
  });
  return { memory, parseSync: napiModule.exports.parseSync as Parser["parseSync"] };
}

/** Counts as the command does, so that both refuse the same files. */
function isDeeperThan(limit: number, program: object): boolean {
  let level: unknown[] = [program];
  for (let depth = 0; level.length > 0 && depth <= limit; depth++) {
    level = level.flatMap((node) =>
      Object.values(node ?? {}).flatMap((value: unknown) => (typeof value === "object" && value ? value : [])),
    );
  }
  return level.length > 0;
}
