import { calleeOf, isCall } from "../../analysis/syntax/nodes.ts";
import { placeOf, refTo } from "../../analysis/values/frame.ts";
import { capitalised } from "../../catalog/words.ts";
import { chain, describeHandler, link, quote, quoteCode } from "../chain.ts";
import type { Finding, Rule } from "../rule.ts";
import { missingScopesIn, type MissingScope } from "./missing-scopes.ts";
import { giveTurn, missingTurnsIn } from "./missing-turns.ts";
import { setScope } from "./set-scope.ts";

export const requireIntentScope: Rule = {
  name: "require-intent-scope",
  family: "keys",
  level: "error",
  description: "Require a scope wherever a key or guard runs",
  summary: {
    reports: "A key or guard that runs with no scope, or in another's",
    repair: "A job's id; keeps it across a queue",
  },
  messages: {
    missing:
      "{{start}} reaches {{name}} with no scope, so it throws `MissingScopeError`. Start that work inside `withIntentScope`, with ids that a retry keeps.",
    noTurn:
      "{{start}} runs guarded tools in a turn that has no ids, so they act again when it is sent again. Start the turn in `withTurn`, with the ids of its owner and of the user's message.",
    queue:
      "{{name}} runs in a shared queue, which gives a task the scope of the one before it, so one user can get another's result. Bind the task to its caller with `AsyncResource.bind`.",
  },
  check: (facts) => [
    ...facts.answer(missingScopesIn).map((missing) => findingFor(missing, () => setScope(missing))),
    ...facts.answer(missingTurnsIn).map((missing) => ({
      ...findingFor({ ...missing, name: "guardTools" }, () => giveTurn(missing)),
      messageId: "noTurn",
    })),
  ],
};

const STARTS = {
  turn: "a turn",
  tool: "a tool",
  job: "a job",
  route: "a route",
  script: "code at the top of a file",
  queue: "a task",
};

function findingFor(
  missing: Omit<MissingScope, "name"> & { readonly name: string },
  repair: Finding["repair"],
): Finding {
  const {
    call,
    name,
    start: { kind, at, handler, way },
  } = missing;
  const place = placeOf(refTo(calleeOf(call.node), call));
  const start = capitalised(handler ? describeHandler(handler) : STARTS[kind]);
  const calls = way.slice(0, -1).flatMap(({ node, frame }) => (isCall(node) ? { node: calleeOf(node), frame } : []));
  return {
    messageId: kind === "queue" ? "queue" : "missing",
    data: { start, name: quote(name) },
    place,
    related: chain(place, [
      link(
        isCall(at.node) ? refTo(calleeOf(at.node), at) : at,
        kind === "queue" ? "The queue runs this task later." : `${start} starts here, with no scope.`,
      ),
      ...calls.map((callee) => link(callee, `It goes through ${quoteCode(callee)}.`)),
    ]),
    repair,
  };
}
