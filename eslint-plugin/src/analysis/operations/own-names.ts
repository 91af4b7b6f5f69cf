import type { Hazard, Vocabulary } from "../../catalog/vocabulary.ts";
import { accessPath, calleeOf, declaredName, type CallNode } from "../syntax/nodes.ts";
import { remembered, type Ref } from "../values/frame.ts";
import { calleesOf } from "../values/resolve.ts";
import { dottedNames, namesOf, type ApiCall } from "./api.ts";

// Calls that the user's configuration names.

export const vocabularyAt = ({ frame }: Pick<Ref, "frame">): Vocabulary | undefined => frame.world.project.vocabulary;

/** As it is written, and as it was declared or exported, so that a renamed import is still found. */
const namesOfCallee = remembered((call: Ref<CallNode>): string[] => {
  const declared = calleesOf(call).map((origin) =>
    origin.kind === "expression" && origin.path.length === 0
      ? declaredName(origin.ref.node)
      : dottedNames(namesOf(origin)),
  );
  return [accessPath(calleeOf(call.node))?.names.join("."), ...declared].flatMap((name) => name ?? []);
});

export const isNamed = (call: Ref<CallNode>, pattern: RegExp | undefined): boolean =>
  namesOfCallee(call).some((name) => pattern?.test(name));

export function ownApiCall(call: Ref<CallNode>, vocabulary: Vocabulary): ApiCall {
  return { call, path: [], dotted: namesOfCallee(call)[0] ?? "", sdks: [vocabulary], isTraced: true };
}

/** Whether a call is one of the user's own guards. */
export const isOwnGuard = (call: Ref<CallNode>, hazard: Hazard): boolean =>
  vocabularyAt(call)?.guards.some(({ match, against }) => against.includes(hazard) && isNamed(call, match)) ?? false;
