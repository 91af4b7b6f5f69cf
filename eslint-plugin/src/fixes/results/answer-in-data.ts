import { isInferred } from "../../analysis/model/inferred.ts";
import { unflaggedFailuresIn, type UnflaggedFailure } from "../../analysis/results/unflagged-failures.ts";
import { vagueResultsIn, type VagueResult } from "../../analysis/results/vague-results.ts";
import { fileFrame } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { unsafeBecause, type Repair } from "../fix.ts";
import { FLAG_RISK, THROW_RISK, stateFailure } from "./flag-failure.ts";
import { formOf, formsBeside, soleForm, toolAt, type Form } from "./forms.ts";
import { isAnswerRead } from "./readers.ts";
import { acceptsObject, mayHaveFixedForm } from "./shape.ts";
import { structureResult } from "./structure-result.ts";

type Subject = VagueResult | UnflaggedFailure;

export const ANSWER_RISK = "The tool's answer changes, so other code, a test or a UI that reads it must change too.";

/** Turns this answer into data, and with it every other sentence of its tool, so that all have one shape. */
export function answerInData(subject: Subject): Repair {
  const { handler, exit } = subject;
  return attempt(exit.frame, (rewrite) => {
    need(!mayHaveFixedForm(handler), "fixedForm");
    const top = fileFrame(exit.frame.world, rewrite.file);
    const tool = toolAt(handler, exit);
    const isSibling = (other: Subject): boolean =>
      other.handler.fn.node === handler.fn.node &&
      other.exit.node !== exit.node &&
      other.exit.frame.file === rewrite.file &&
      toolAt(handler, other.exit) === tool &&
      other.answer.kind !== "bare";
    const siblings = [...unflaggedFailuresIn(top), ...vagueResultsIn(top)].filter(isSibling);
    const all = [subject, ...siblings];
    need(new Set(all.map((one) => one.exit.node)).size === all.length, "sharedAnswer");

    const form = formFor(rewrite, subject, all);
    need(!all.some((one) => isAnswerRead(handler, one.exit, one.answer.words, form !== "object")), "answerIsRead");
    const named = new Set<object>();
    const risks = all.map((one) => {
      if ("changes" in one) {
        need(!one.changes.some(isInferred), "assumed");
        return structureResult(rewrite, one, form, named);
      }
      stateFailure(rewrite, one, form);
      return one.answer.isMcp ? FLAG_RISK : handler.spec.result === "text" && THROW_RISK;
    });
    return {
      title: "changes" in subject ? "Say in data what changed" : "Return the failure as data",
      ...unsafeBecause(ANSWER_RISK, ...risks),
    };
  });
}

/** The form of the answers that stay. Where none does, the richest that the tool's framework and types accept. */
function formFor(rewrite: Rewrite, subject: Subject, all: readonly Subject[]): Form {
  const { handler, exit, answer } = subject;
  const exits = all.map((one) => one.exit);
  const forms = formsBeside(handler, exit, exits);
  if (answer.isMcp) forms.add("mcp");
  else for (const origin of answer.kind === "bare" ? resolve(exit) : []) forms.add(formOf(origin) ?? "object");
  const isInHandler = all.every(({ fn }) => fn.node === handler.fn.node);
  if (forms.size === 0) return isInHandler && acceptsObject(rewrite, handler) ? "object" : "json";

  const form = soleForm(forms);
  need(form && all.every((one) => one.answer.isMcp === (form === "mcp")), "mixedForms");
  need(form !== "object" || [handler, ...all].every(({ fn }) => !fn.node.returnType), "returnType");
  return form;
}
