import { conditionsOn, statementsOf } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  calleeName,
  closest,
  contains,
  isCall,
  isFunction,
  isLoop,
  offsetsOf,
  receiverOf,
  variablesIn,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo } from "../../analysis/syntax/scope.ts";
import { attempt, need } from "../../fixes/edit/rewrite.ts";
import type { Repair } from "../../fixes/fix.ts";
import { decodingOf, type SplitText } from "./child-output.ts";

/** A decoder for this reader alone, which leaves the stream as it is for all others. */
export function addDecoder({ at: { node, frame }, chunk, listener }: SplitText): Repair {
  return attempt(frame, (rewrite) => {
    const binding = bindingOf(frame.file, chunk);
    const uses = binding ? referencesTo(frame.file, binding) : [];
    // A decoder must be given each chunk, and only once.
    const [use, other] = uses.filter((one) => contains(node, one) || decodingOf(one));
    const repeated = closest(node, (outer) => isLoop(outer) || isFunction(outer));
    need(use && !other && repeated && contains(repeated, chunk), "needsBytes");
    need(conditionsOn(node, repeated).length === 0, "needsBytes");
    const statement = isCall(listener) ? rewrite.statementRunning(listener) : repeated;
    need(statement.parent && statementsOf(statement.parent) && contains(statement, repeated), "streamPlace");

    const plain = rewrite.freshName("decoder", statement, statement.parent);
    const name = plain === "decoder" ? plain : rewrite.freshName(`${chunk.name}Decoder`, statement, statement.parent);
    const maker = isCall(node) && calleeName(node) === "decode" ? receiverOf(node) : undefined;
    if (maker) {
      const isPlain = maker.type === "NewExpression" && variablesIn(maker).length === 1;
      need(isPlain && isCall(node) && argumentsOf(node).length === 1 && argumentsOf(node)[0] === use, "ownDecoder");
      rewrite.addBefore(statement, `const ${name} = ${rewrite.source(maker)}`);
      rewrite.replaceRange(...offsetsOf(node), `${name}.decode(${chunk.name}, { stream: true })`);
    } else {
      need(
        isCall(node) ? argumentsOf(node).length <= 1 : node.parent?.type !== "TaggedTemplateExpression",
        "needsBytes",
      );
      const decoder = rewrite.imported("StringDecoder", statement, "node:string_decoder");
      rewrite.addBefore(statement, `const ${name} = new ${decoder}(${rewrite.string("utf8")})`);
      rewrite.replaceRange(...offsetsOf(isCall(node) ? node : use), `${name}.write(${chunk.name})`);
    }
    return { title: "Decode the chunks with one decoder, which keeps half a character for the next" };
  });
}
