// The store that a program configures, read from its code.
import { argumentsOf, findAll, calleeOf, isCall, isFunction } from "../analysis/syntax/nodes.ts";
import type { CallNode } from "../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../analysis/values/frame.ts";
import { INSTANCE, callsIn, namesIn, type Origin } from "../analysis/values/origin.ts";
import { resolve, select } from "../analysis/values/resolve.ts";
import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import { clientMadeBy, type Client, type Server } from "./init-store/clients.ts";
import { storeChoicesIn } from "./init-store/configured.ts";

export interface WiredStore {
  readonly kind: Server | "file";
  /** The call of `postgresStore`, `redisStore` or `fileStore`. */
  readonly call: Ref<CallNode>;
}

export function storesIn(files: readonly Frame[]): WiredStore[] {
  return storeChoicesIn(files).flatMap((call) => {
    const settings = argumentAt(call, 0);
    const given = settings ? storesAmong(resolve(settings, ["store"])) : [];
    if (!settings || given.length > 0) return given;
    // Of the stores that a function chooses between, the files are for runs that have no server.
    const chosen = storesAmong(resolve(settings, ["store", INSTANCE]));
    return chosen.filter(({ kind }) => kind !== "file" || chosen.every((one) => one.kind === "file"));
  });
}

function storesAmong(origins: readonly Origin[]): WiredStore[] {
  return origins.flatMap((origin) => {
    const [call] = origin.kind === "package" && origin.name === RUNTIME_PACKAGE ? callsIn(origin.path) : [];
    const kind = (["postgres", "redis", "file"] as const).find((one) => namesIn(origin.path).at(-1) === `${one}Store`);
    return call && kind ? { kind, call } : [];
  });
}

export function argumentAt(call: Ref<CallNode>, index: number): Ref | undefined {
  const node = argumentsOf(call.node)[index];
  return node && refTo(node, call);
}

const MAX_DEPTH = 4;

/** The clients that a value can be, or that its `query` or `call` sends through. */
export function clientsBehind(ref: Ref, depth = 0): Client[] {
  if (depth > MAX_DEPTH) return [];
  const behind = (inner: Ref | undefined): Client[] => (inner ? clientsBehind(inner, depth + 1) : []);
  return resolve(ref).flatMap((origin) => {
    const [first] = callsIn(origin.path);
    // `drizzle(pool).$client` is the pool.
    if (origin.kind === "package" && first) return clientMadeBy(first) ?? behind(argumentAt(first, 0));
    if (origin.kind !== "expression" || origin.path.length > 0) return [];
    const { node } = origin.ref;
    if (isFunction(node))
      return findAll(node.body, isCall).flatMap((call) => behind(refTo(calleeOf(call), origin.ref)));
    return ["query", "call", "sendCommand"].flatMap((name) => select(origin.ref, [name])).flatMap(behind);
  });
}
