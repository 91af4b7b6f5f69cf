import type { Handler } from "../handlers/handler.ts";
import { unstableIn } from "../keys/instability.ts";
import { sdksOf } from "../operations/api.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { keysOf, payloadOf } from "../operations/parts.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { randomKeysIn } from "../keys/random-keys.ts";
import { trace } from "../values/flow.ts";
import { fileFrame, remembered, routeTo, sourceOf, type Ref } from "../values/frame.ts";
import { callsIn, namesIn, type Origin } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";
import { endsIn, isGuardedBy, worstOf, type Verdict } from "./verdict.ts";

const ACCUMULATES = /\b(increment|decrement|multiply|push)\b|\$(inc|push|mul)\b/;
const SQL_ACCUMULATES = /\b(\w+)"?\s*=\s*"?\1"?\s*[-+*|]/i;

const keyUsesIn = remembered(({ frame }: Ref) => randomKeysIn(frame).flatMap(({ uses }) => uses));

/** Whether a repeat of the write is recognised as one. */
export function keyedVerdict(handler: Handler, write: KnownOperation): Verdict {
  const isFaulty = routeTo(write.call).some(({ frame: { world, file } }) =>
    keyUsesIn({ node: file.ast, frame: fileFrame(world, file) }).some(
      ({ operation }) => operation && endsIn(write.call, operation.call),
    ),
  );
  if (isFaulty) return "no";
  if (isGuardedBy("guardEffect", write.call)) return "yes";
  const keys = keysOf(write).filter(({ value }) => resolve(value).some(({ kind }) => kind !== "absent"));
  if (keys.length > 0) return worstOf(keys.map(({ value }) => (isSurelyStable(value, handler) ? "yes" : "unknown")));
  return addsUp(write) ? "no" : "n/a";
}

/** Setting or deleting a record twice leaves the same state. The others do not. */
function addsUp(write: KnownOperation): boolean {
  if (write.does === "create" || write.does === "send" || write.movesMoney) return true;
  const { statement } = write.known;
  if (statement) return SQL_ACCUMULATES.test(statement.text);
  return write.does === "update" && [write.end, ...payloadOf(write)].some((part) => ACCUMULATES.test(sourceOf(part)));
}

function isSurelyStable(key: Ref, handler: Handler): boolean {
  if (unstableIn(key, handler).length > 0) return false;
  let isSure = true;
  trace(key, (origin) => {
    isSure &&= !isUnknownSource(origin);
    return origin.kind !== "package" || origin.name !== RUNTIME_PACKAGE;
  });
  return isSure;
}

/** A key that the caller hands in, or that comes out of code which is not in sight. */
function isUnknownSource(origin: Origin): boolean {
  if (origin.kind === "opaque") return true;
  if (origin.kind === "parameter") return /idempoten|^key$/i.test(namesIn(origin.path).at(-1) ?? origin.name);
  const isForeign = origin.kind === "package" && origin.name !== RUNTIME_PACKAGE && sdksOf(origin).length === 0;
  return isForeign && callsIn(origin.path).length > 0;
}
