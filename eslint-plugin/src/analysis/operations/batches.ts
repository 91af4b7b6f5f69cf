import { STARTS_BATCH } from "../../catalog/queries.ts";
import { bodyAround, calleeName, findAll, isCall, type CallNode } from "../syntax/nodes.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { callsIn as callsOnPath } from "../values/origin.ts";
import { calleesOf } from "../values/resolve.ts";
import type { KnownOperation } from "./operation.ts";

/** The call at which an operation takes effect: its own, or the `exec` of the batch that it is noted in, if that is in sight. */
export function sendingOf({ call, known: { api, spec } }: KnownOperation): Ref<CallNode> | undefined {
  if (!spec.sentBy) return call;
  const own = callsOnPath(api.path).map(({ node }) => node);
  const isOfBatch = (send: Ref<CallNode>): boolean =>
    calleesOf(send).some(({ path }) =>
      callsOnPath(path).some(({ node }) => own.includes(node) && STARTS_BATCH.test(calleeName(node) ?? "")),
    );
  return routeTo(call)
    .flatMap((stop) => findAll(bodyAround(stop.node), isCall).map((node) => refTo(node, stop)))
    .findLast((send) => calleeName(send.node) === spec.sentBy && isOfBatch(send));
}
