import { apiCallsAt } from "../analysis/operations/api.ts";
import { indexOf } from "../analysis/syntax/file-index.ts";
import { calleeName, calleeOf, receiverOf, type CallNode } from "../analysis/syntax/nodes.ts";
import { originalNames } from "../analysis/syntax/scope.ts";
import type { Frame, Ref } from "../analysis/values/frame.ts";
import { SDKS } from "../catalog/all.ts";
import { byName } from "../catalog/by-name.ts";

/** A quick test, which spares following each call to its origin. */
const LAST_WORD = new RegExp(`(${SDKS.flatMap(({ toolSets }) => toolSets?.source.match(/\w{2,}/g) ?? []).join("|")})$`);
const mayGiveTools = byName((name) => LAST_WORD.test(name));

const nameOfCallee = ({ file }: Frame, call: CallNode): string | undefined =>
  (receiverOf(call) ? undefined : originalNames(file, calleeOf(call)).at(-1)) ?? calleeName(call);

/** A call that hands a model someone else's tools. */
export interface ToolSet {
  readonly call: Ref<CallNode>;
  readonly sdk: string;
}

export function toolSetsIn(frame: Frame): ToolSet[] {
  return indexOf(frame.file)
    .calls.filter((node) => mayGiveTools(nameOfCallee(frame, node) ?? ""))
    .flatMap((node) => {
      const call = { node, frame };
      const [sdk] = apiCallsAt(call).flatMap(({ sdks, dotted }) =>
        sdks.filter(({ toolSets }) => toolSets?.test(dotted)),
      );
      return sdk ? { call, sdk: sdk.name } : [];
    });
}
