import { mayPass, runtimeCallsIn } from "../../analysis/keys/runtime-calls.ts";
import type { CallNode } from "../../analysis/syntax/nodes.ts";
import type { Frame, Ref } from "../../analysis/values/frame.ts";

/** The `configure` calls in these files that may choose a store. */
export const storeChoicesIn = (files: readonly Frame[]): Ref<CallNode>[] =>
  files.flatMap((frame) => runtimeCallsIn(frame, "configure")).filter((call) => mayPass(call, 0, "store"));
