import type { QueuedDecision } from "./queued.ts";
import { variableNameOf } from "../../analysis/decisions/uses.ts";
import { linksOf } from "../../analysis/operations/api.ts";
import { payloadOf } from "../../analysis/operations/parts.ts";
import { isAwaited, isReturned } from "../../analysis/syntax/control.ts";
import { ancestorsOf, callTaking, contains, isLoop, keyName, propertyNamed } from "../../analysis/syntax/nodes.ts";
import { sameRef } from "../../analysis/values/frame.ts";
import { ownerName } from "../../fixes/action-name.ts";
import { passAsCallback, withContinuations } from "../../fixes/edit/callback.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { isIdentifierName } from "../../fixes/edit/style.ts";
import type { Description, Repair } from "../../fixes/fix.ts";
import { fieldsUsed } from "./guard.ts";
import {
  canReadAgain,
  comparesReliably,
  fieldsOption,
  observeRead,
  readCodeAt,
} from "../../fixes/decisions/observe.ts";
import { needNothingDone } from "../../fixes/decisions/refusal.ts";
import { inputCode } from "./tool-edits.ts";

export const sendDecisionAlong = (decision: QueuedDecision): Repair =>
  attempt(decision.at.frame, (rewrite) => saveAndRestore(rewrite, decision));

function saveAndRestore(rewrite: Rewrite, { body, handler, input, send, job }: QueuedDecision): Description {
  need(job?.handler.fn.frame.file === rewrite.file, "jobElsewhere");
  need(sameRef(send.site.call, send.operation.call), "inHelper");
  // A declared type of the job's data would not have the new member.
  const calls = [...linksOf(send.operation.known.api).map(({ call }) => call.node), callTaking(job.handler.fn.node)];
  need(
    calls.every((call) => call && !call.typeArguments) && !/\b(schemas|eventType)\b/.test(rewrite.file.text),
    "jobData",
  );
  need(
    job.handler.spec.inputInPayload &&
      job.handler.fn.node.params.every((one) => !("typeAnnotation" in one && one.typeAnnotation)),
    "jobData",
  );
  const payload = payloadOf(send.operation).find(({ node }) => node.type === "ObjectExpression")?.node;
  const data = job.handler.spec.inputInPayload.reduce((outer, name) => propertyNamed(outer, name)?.value, payload);
  need(
    data?.type === "ObjectExpression" && contains(send.site.call.node, data) && !propertyNamed(data, "decision"),
    "jobData",
  );
  const act = withContinuations(job.act.site.end.node);
  need(canReadAgain(body, input, send), "noSecondRead");
  need(isAwaited(act) || isReturned(act), "notAwaited");
  need(!ancestorsOf(act, job.handler.fn.node).some(isLoop), "ownWrite");
  need(comparesReliably(input, fieldsUsed(input) && input.uses), "unsteadyRead");
  needNothingDone(job.handler.fn, act);

  const label = variableNameOf(input) ?? "input";
  const read = readCodeAt(rewrite, body, withContinuations(input.site.end.node), act, ({ node }) => {
    const entry = data.properties.find(
      (one) => one.type === "Property" && rewrite.source(one.value) === rewrite.source(node),
    );
    const name = entry?.type === "Property" ? keyName(entry) : undefined;
    need(name && isIdentifierName(name), "readElsewhere");
    return inputCode(rewrite, job.handler, name, act);
  });
  const seen = observeRead(rewrite, body, input, data, label, fieldsOption(rewrite, fieldsUsed(input)));
  const action = rewrite.string(ownerName(send.site.call, handler));
  rewrite.addEntry(
    data,
    `decision: ${rewrite.imported("saveDecision", data)}({ action: ${action}, inputs: [${seen}] })`,
  );
  const restored = `${rewrite.imported("restoreDecision", act)}(${inputCode(rewrite, job.handler, "decision", act)}, { ${label}: () => ${read} })`;
  passAsCallback(rewrite, act, rewrite.imported("guardDecision", act), restored);
  return {
    title: "Send the decision with the job, and check it there",
    unsafe:
      "A job that comes without a decision, such as one that is already queued, now fails. So does one whose input has changed, even if its own earlier try changed it.",
  };
}
