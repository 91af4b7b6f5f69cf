import { chunkReadersIn, decodingOf, type SplitText } from "../../analysis/handoffs/child-output.ts";
import { statementsOf } from "../../analysis/syntax/control.ts";
import { accessPath, callTaking, calleeName, endOf, isCall, receiverOf } from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo } from "../../analysis/syntax/scope.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { attempt, need } from "../edit/rewrite.ts";
import { rootBinding } from "../edit/visible.ts";
import type { Fix } from "../fix.ts";

export function decodeStream({ stream, chunk, listener }: SplitText): Fix[] {
  return attempt(stream.frame, (rewrite) => {
    const path = accessPath(stream.node)?.names.join(".");
    const binding = bindingOf(rewrite.file, chunk);
    const isSame = (other: typeof stream): boolean =>
      accessPath(other.node)?.names.join(".") === path &&
      rootBinding(rewrite.file, other.node) === rootBinding(rewrite.file, stream.node);
    // Every other reader of the stream would get text too.
    const readers = chunkReadersIn(stream.frame).filter((other) => isSame(other.stream));
    need(
      path && binding && readers.length === 1 && !rewrite.file.text.includes(`${rewrite.source(stream.node)}.pipe(`),
    );

    for (const reference of referencesTo(rewrite.file, binding)) {
      const decoding = decodingOf(reference);
      need(decoding ?? isWrittenOut(reference));
      if (isCall(decoding) && receiverOf(decoding) === reference)
        rewrite.replaceRange(endOf(reference), endOf(decoding), "");
    }
    const type = annotationOf(chunk);
    if (type) rewrite.replaceRange(...type.range, "string");
    const isOptional =
      isCall(listener) && /^\s*\?\./.test(rewrite.file.text.slice(endOf(stream.node), endOf(listener)));
    const statement = isCall(listener) ? rewrite.statementRunning(listener) : listener;
    need(statement.parent && statementsOf(statement.parent));
    rewrite.addBefore(
      statement,
      `${rewrite.source(stream.node)}${isOptional ? "?" : ""}.setEncoding(${rewrite.string("utf8")})`,
    );
    return { title: "Let the stream decode its text" };
  });
}

/** `process.stdout.write(chunk)` takes text as well as bytes. */
function isWrittenOut(chunk: Node): boolean {
  const taker = callTaking(chunk);
  return taker !== undefined && calleeName(taker) === "write";
}
