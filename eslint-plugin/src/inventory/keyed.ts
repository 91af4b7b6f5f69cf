import type { Handler } from "../analysis/handlers/handler.ts";
import { GIVEN_KEY } from "../analysis/heuristics/keys.ts";
import { addsUp } from "../analysis/keys/effects.ts";
import { unstableIn } from "../analysis/keys/instability.ts";
import { sentKeysOf } from "../analysis/keys/slots.ts";
import { isInIdleStep, isOneEffect } from "../analysis/keys/workflows.ts";
import { isProtectedBy } from "../analysis/model/protection.ts";
import { sdksOf } from "../analysis/operations/api.ts";
import type { KnownOperation } from "../analysis/operations/operation.ts";
import { endsIn } from "../analysis/ownership.ts";
import { trace } from "../analysis/values/flow.ts";
import { fileFrame, remembered, routeTo, type Ref } from "../analysis/values/frame.ts";
import { callsIn, namesIn, type Origin } from "../analysis/values/origin.ts";
import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import { randomKeysIn } from "../rules/no-random-idempotency-key/random-keys.ts";
import { worstOf, type Verdict } from "./verdict.ts";

const keyUsesIn = remembered(({ frame }: Ref) => randomKeysIn(frame).flatMap(({ uses }) => uses));

/** Whether a repeat of the write is recognised as one. */
export function keyedVerdict(handler: Handler, write: KnownOperation): Verdict {
  const isFaulty = routeTo(write.call).some(({ frame: { world, file } }) =>
    keyUsesIn({ node: file.ast, frame: fileFrame(world, file) }).some(
      ({ operation }) => operation && endsIn(write.call, operation.call),
    ),
  );
  if (isFaulty) return "no";
  if (isInIdleStep(write, handler)) return "no";
  if (isProtectedBy(write, "guard") || isOneEffect(write, handler)) return "yes";
  const keys = sentKeysOf(write);
  if (keys.length > 0) return worstOf(keys.map((value) => (isSurelyStable(value, handler) ? "yes" : "unknown")));
  return addsUp(write) ? "no" : "n/a";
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
  if (origin.kind === "parameter") return GIVEN_KEY.test(namesIn(origin.path).at(-1) ?? origin.name);
  const isForeign = origin.kind === "package" && origin.name !== RUNTIME_PACKAGE && sdksOf(origin).length === 0;
  return isForeign && callsIn(origin.path).length > 0;
}
