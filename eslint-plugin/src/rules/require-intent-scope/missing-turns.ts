import { NAMES_THREAD } from "../../analysis/heuristics/turns.ts";
import { mayPass, runtimeCallsIn, runtimeCallsNear } from "../../analysis/keys/runtime-calls.ts";
import { startsWithoutTurn, type Start } from "../../analysis/keys/starts.ts";
import { flowFrom } from "../../analysis/keys/tool-turns.ts";
import { guardsServer } from "../../analysis/keys/workflows.ts";
import { argumentsOf, endOf, spells, type CallNode } from "../../analysis/syntax/nodes.ts";
import type { Frame, Ref } from "../../analysis/values/frame.ts";
import { attempt, need } from "../../fixes/edit/rewrite.ts";
import type { Repair } from "../../fixes/fix.ts";
import { turnIdsAt } from "../../fixes/workflow/turn-ids.ts";
import { setTurn } from "../../fixes/workflow/turn.ts";
import { mayBeMiddleware } from "./missing-scopes.ts";

/** Guarded tools in a turn that can be sent again, and has no ids. They then know only the model's own retries. */
export interface MissingTurn {
  readonly call: Ref<CallNode>;
  readonly turn: Ref<CallNode>;
  readonly start: Start;
}

export function missingTurnsIn(frame: Frame): MissingTurn[] {
  const sets = runtimeCallsIn(frame, "guardTools").filter((call) => !mayPass(call, 1, "turn") && !guardsServer(call));
  const loops = runtimeCallsIn(frame, "newTurn").filter((call) => !mayPass(call, 0, "turn"));
  return [...sets, ...loops].flatMap((call) => {
    if (["withTurn", "withIntentScope"].flatMap((name) => runtimeCallsNear([frame], name)).some(mayBeMiddleware))
      return [];
    // A framework that keeps threads has ids of its own.
    const turns = loops.includes(call)
      ? [call]
      : flowFrom([call]).turns.filter(({ node }) => !spells(node, NAMES_THREAD));
    const missing = turns.flatMap((turn) => startsWithoutTurn(turn).map((start) => ({ call, turn, start })));
    return missing.find(({ start }) => start.kind === "route" || start.kind === "job") ?? [];
  });
}

export const giveTurn = ({ call, turn }: MissingTurn): Repair =>
  attempt(call.frame, (rewrite) => {
    const ids = turn === call && argumentsOf(call.node).length === 0 ? turnIdsAt(call) : undefined;
    if (ids) rewrite.insert(endOf(call.node) - 1, `{ ${ids.join(", ")} }`);
    else need(setTurn(rewrite, turn), "noTurn");
    return { title: "Give the turn the ids that a resend keeps" };
  });
