// A helper sends for several callers. For some the message is the work, and for others it only goes with theirs.
import type { TSESTree } from "@typescript-eslint/utils";
import { handlersAbove } from "../../analysis/handlers/above.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { harmOfCall } from "../../analysis/model/consequence.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { statedHarm } from "../../analysis/model/purpose.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { isOutward } from "../../analysis/operations/summaries.ts";
import {
  catchAround,
  catchesFor,
  isAwaited,
  isDiscarded,
  isReturned,
  leaves,
  statementAround,
} from "../../analysis/syntax/control.ts";
import {
  awaitsIn,
  closest,
  contains,
  functionAround,
  endOf,
  isLoop,
  memberName,
  memberOn,
} from "../../analysis/syntax/nodes.ts";
import { fileFrame, type Ref } from "../../analysis/values/frame.ts";
import { followsEffect } from "../decisions/refusal.ts";
import { holds } from "../edit/callback.ts";
import { errorLoggerAt } from "../edit/logger.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { returnsIn, statementsAfter } from "../edit/statements.ts";
import { bodyAround } from "../keys/turns.ts";
import { failuresOfLoop, loopOverItems } from "./after-loop.ts";
import { mayEndProcess, precedesOtherWork } from "./late-throw.ts";
import { throughGuards } from "./outcome.ts";
import { throwEndsRun } from "./throw-place.ts";

export interface Senders {
  /** The calls whose tool or job has failed if the message has. */
  readonly relying: readonly Ref[];
  /** Those that must go on without it, as they do now. */
  readonly others: readonly Ref[];
}

/** The callers of the helper around a send, if a tool or a job relies on one of them. */
export function sendersOf(send: KnownOperation): Senders | undefined {
  const { world, file } = send.end.frame;
  const node = functionAround(throughGuards(send.end.node));
  const isSend = isOutward(send) || harmOfCall(send) === "message";
  if (!node?.async || !isSend || !catchesFor(send.end.node, node).every(throwsAgain)) return undefined;
  const helper = { node, frame: fileFrame(world, file) };
  const sites: Ref[] = world.isHandler(helper) || world.project.isLibrary(file.path) ? [] : callSitesOf(helper);
  const relying = sites.filter(isReliedOn);
  return relying.length > 0 ? { relying, others: sites.filter((site) => !relying.includes(site)) } : undefined;
}

const throwsAgain = ({ body }: TSESTree.CatchClause): boolean => leaves(body) && returnsIn(body).length === 0;

function isReliedOn(site: Ref): boolean {
  const body = bodyAround(site);
  if (!(isAwaited(site.node) || isReturned(site.node)) || catchAround(site.node, body.node)) return false;
  if (precedesOtherWork(site) || mayEndProcess(site)) return false;
  const handlers = handlersAbove(site).map(({ handler }) => handler);
  // A receipt only goes with its payment. A gift card that is sent is what was paid for.
  const isAside = (handler: Handler): boolean =>
    followsEffect(body, site.node) && statedHarm(handler, site) !== "message";
  return (
    handlers.length > 0 &&
    handlers.every((one) => /^(tool|job)$/.test(one.spec.kind) && !throwEndsRun(one) && !isAside(one))
  );
}

/** Lets the helper's new throw reach only the callers that rely on it. The others log it. */
export function shieldOthers(from: Rewrite, send: KnownOperation, { relying, others }: Senders): void {
  // A retry would do again what came before the failure.
  const followsWork = (site: Ref): boolean =>
    !!closest(site.node, isLoop, bodyAround(site).node) || followsEffect(bodyAround(site), site.node);
  need(!relying.some(followsWork) || isProtectedBy(send, "key", "guard"), "throwIsRetried");
  const catchAt = (site: Ref, code: string): void =>
    from
      .at(site)
      .insert(endOf(site.node), `.catch((error${from.at(site).style.isTypeScript ? ": unknown" : ""}) => ${code})`);
  for (const site of relying) {
    const statement = statementAround(site.node);
    const loop = isDiscarded(site.node) && statementsAfter(statement).length === 0 && loopOverItems(statement);
    if (loop) catchAt(site, `${failuresOfLoop(from.at(site), loop)}.push(String(error))`);
  }
  const call = throughGuards(send.end.node);
  const helper = functionAround(call)?.body ?? call;
  const hasOtherFailures =
    send.known.sdk.failure !== "errorField" ||
    holds(helper, /^ThrowStatement$/) ||
    awaitsIn(helper).some((one) => !contains(one, call));
  for (const site of others) {
    const next = memberOn(site.node);
    if (next && memberName(next) === "catch") continue;
    // A `catch` at the call would also take the failures that stop this caller today.
    need(isDiscarded(site.node) && !hasOtherFailures, "sharedThrow");
    catchAt(site, `${errorLoggerAt(from.at(site), site.node)}(String(error))`);
  }
}
