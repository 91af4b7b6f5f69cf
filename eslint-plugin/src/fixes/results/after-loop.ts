// One item that always fails must not keep a loop from the items after it.
import { statementsOf } from "../../analysis/syntax/control.ts";
import { closest, functionAround, isLoop, type Node } from "../../analysis/syntax/nodes.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { holds } from "../edit/callback.ts";

/** The `for…of` whose own block holds the statement, if that is sure to run to its end. */
export function loopOverItems(statement: Node): Node | undefined {
  const loop = closest(statement, isLoop, functionAround(statement));
  const isPlain = loop?.type === "ForOfStatement" && statement.parent === loop.body && statementsOf(loop.parent);
  return isPlain && !holds(loop.body, /^ReturnStatement$/) ? loop : undefined;
}

/** Gives the name of a new list of failures, which are thrown as one when the loop has ended. */
export function failuresOfLoop(rewrite: Rewrite, loop: Node): string {
  return rewrite.once("failures", loop, () => {
    const name = rewrite.freshName("failures", loop);
    rewrite.addBefore(loop, `const ${name}${rewrite.style.isTypeScript ? ": string[]" : ""} = []`);
    rewrite.addAfter(loop, `if (${name}.length > 0) throw new Error(${name}.join(${rewrite.string("; ")}))`);
    return name;
  });
}
