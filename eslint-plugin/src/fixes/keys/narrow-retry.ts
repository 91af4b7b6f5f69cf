import type { UnkeyedEffect } from "../../analysis/keys/missing-keys.ts";
import { retryOfAnswer, type Retry } from "../../analysis/keys/retrying.ts";
import { catchesFor } from "../../analysis/syntax/control.ts";
import { argumentsOf, contains, functionAround, isCall, propertyNamed } from "../../analysis/syntax/nodes.ts";
import { refTo } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { extendObject, setArgument } from "../edit/arguments.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { addToBlock, errorNameOf } from "../edit/statements.ts";
import type { Fix } from "../fix.ts";
import { guardEffect } from "./guard-effect.ts";

const GIVES_UP =
  "A try that timed out is no longer repeated, so its error reaches the caller, and the effect may be missing.";

export function narrowRetry(effect: UnkeyedEffect): Fix[] {
  const { retry, operation, at } = effect;
  const narrowed = attempt(at.frame, (rewrite) => {
    // A shared helper's other callers may be reading, and they keep their retries.
    need(retry && retry.by.frame === effect.entry.body.frame && retry.by.frame.file === rewrite.file);
    need(!operation.known.sdk.mimicsRefusal);
    const title = "Retry only on errors that prove nothing was applied";
    if (!retry.handler) {
      need(retryOfAnswer(operation)?.by.node !== retry.by.node || throwsAnswer(effect));
      rethrowInCatch(rewrite, retry);
      return { title, unsafe: GIVES_UP };
    }
    addFilter(rewrite, retry);
    return {
      title,
      unsafe: GIVES_UP,
      ...(retry.handler.framework === "p-retry" && { note: "It needs p-retry 6.1 or later." }),
    };
  });
  return [...narrowed, ...guardEffect(effect)];
}

/** Whether a server error goes round by way of the `catch`, as in `if (!res.ok) throw`. */
function throwsAnswer({ operation: { end } }: UnkeyedEffect): boolean {
  const [clause] = catchesFor(end.node, functionAround(end.node) ?? end.frame.file.ast);
  const block = clause?.parent.block.range;
  const code = block ? end.frame.file.text.slice(...block) : "";
  return /\bthrow\b/.test(code) && !/\bcontinue\b/.test(code);
}

function addFilter(rewrite: Rewrite, { by, handler }: Retry): void {
  const [name] = handler?.spec.retryFilter ?? [];
  // The versions of p-retry that `require` can load have no filter.
  need(name && isCall(by.node) && !(handler?.framework === "p-retry" && rewrite.style.isCommonJs));
  const entry = `${name}: ${rewrite.imported("isRefusal", by.node)}`;
  const [, options] = argumentsOf(by.node);
  if (!options) return setArgument(rewrite, by.node, 1, `{ ${entry} }`);
  const present = propertyNamed(options, name);
  if (present) return (rewrite.replaceRange(...present.range, entry), rewrite.drop(present.value));
  need(resolve(refTo(options, by), [name]).every(({ kind }) => kind === "absent"));
  extendObject(rewrite, options, entry);
}

function rethrowInCatch(rewrite: Rewrite, { by, around }: Retry): void {
  const [clause] = catchesFor(around.node, functionAround(around.node) ?? rewrite.file.ast);
  need(clause && (contains(by.node, clause) || contains(clause, by.node)));
  const error = errorNameOf(rewrite, clause);
  addToBlock(
    rewrite,
    clause.body,
    `if (!${rewrite.imported("isRefusal", clause.body)}(${error})) throw ${error}`,
    "first",
  );
}
