import type { TSESTree } from "@typescript-eslint/utils";
import { functionsCalledBy } from "../../analysis/operations/reach.ts";
import type { SilencedFailure } from "../../analysis/results/silenced-failures.ts";
import type { UnflaggedFailure } from "../../analysis/results/unflagged-failures.ts";
import { catchesFor, isAwaited } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  calleeName,
  endOf,
  findAll,
  isCall,
  propertyNamed,
  startOf,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { STATES_FAILURE } from "../../catalog/outcome-words.ts";
import { passAsArgument } from "../edit/arguments.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { addToBlock, errorNameOf } from "../edit/statements.ts";
import type { Description, Fix } from "../fix.ts";
import { acceptsObject, mayHaveFixedForm } from "./shape.ts";

export function flagFailure(failure: UnflaggedFailure): Fix[] {
  return attempt(failure.exit.frame, (rewrite): Description => {
    const { handler, fn, exit, answer, clause } = failure;
    need(!clause || !swallowsInterrupt(rewrite, clause));
    need(!isPromise(exit));
    // A warning comes with an action that was carried out.
    need(clause || !/\bwarning\b/i.test(answer.words) || STATES_FAILURE.test(answer.words));
    if (answer.isMcp && !failure.claimsSuccess) {
      setErrorFlag(rewrite, fn.node, exit.node);
      return { title: "Mark the result as an error" };
    }
    if (answer.kind !== "prose" || failure.claimsSuccess) {
      need(clause);
      throwInstead(rewrite, exit.node, errorNameOf(rewrite, clause));
      return {
        title: "Throw the error again",
        unsafe: "An error that was meant to be passed over now fails the tool.",
      };
    }
    // Anthropic's runner and FastMCP mark only a throw as an error, and a schema has no room for new fields.
    if (handler.spec.result === "text" || mayHaveFixedForm(handler)) {
      need(catchesFor(exit.node, fn.node).length === 0 || handler.spec.result === "text");
      need(handler.framework !== "Genkit");
      throwInstead(rewrite, exit.node, undefined);
      return { title: "Throw the sentence as an error" };
    }
    const [open, close] = acceptsObject(rewrite, failure) ? ["", ""] : ["JSON.stringify(", ")"];
    const outcome = failure.mayHaveActed ? "unknown" : "failed";
    passAsArgument(rewrite, exit.node, `${open}${rewrite.imported(outcome, exit.node)}(`, `)${close}`);
    return { title: `Answer that the outcome is "${outcome}"` };
  });
}

const isPromise = (value: Ref): boolean => {
  const call = unwrap(value.node);
  return isCall(call) && !isAwaited(call) && functionsCalledBy(refTo(call, value)).some(({ node }) => node.async);
};

/** An interrupt is thrown too. It has to be let through, and to call it a failure would hide that. */
export const swallowsInterrupt = (rewrite: Rewrite, clause: TSESTree.CatchClause): boolean =>
  findAll(clause.parent.block, isCall).some((call) => calleeName(call) === "interrupt") &&
  !/\bthrow\b/.test(rewrite.source(clause));

/** Adds `isError: true` to an MCP result. It is legal beside an output schema, unlike `structuredContent`. */
function setErrorFlag(rewrite: Rewrite, fn: FunctionNode, result: Node): void {
  need(allowsErrorFlag(rewrite, fn));
  const value = unwrap(result);
  if (value.type !== "ObjectExpression") {
    need(withWrappers(value) === value || value.parent?.type === "AwaitExpression");
    const isArrowBody = result.parent?.type === "ArrowFunctionExpression";
    return rewrite.wrap(result, `${isArrowBody ? "(" : ""}{ ...`, `, isError: true }${isArrowBody ? ")" : ""}`);
  }
  const flag = propertyNamed(value, "isError");
  if (flag) rewrite.replace(flag.value, "true");
  else rewrite.addEntry(value, "isError: true");
}

/** A type that is written out, here or beside the function, may have no such member. */
function allowsErrorFlag(rewrite: Rewrite, { returnType }: FunctionNode): boolean {
  if (!returnType) return true;
  const written = rewrite.source(returnType.typeAnnotation);
  const declared = indexOf(rewrite.file).types.get(/(\w+)>?$/.exec(written)?.[1] ?? "");
  return /isError|\bCallToolResult\b|\bany\b/.test(declared ? rewrite.source(declared) : written);
}

/** Turns `return sentence` into a throw of that sentence, or any `return` into a throw of `error`. */
function throwInstead(rewrite: Rewrite, value: Node, error: string | undefined): void {
  const statement = value.parent;
  need(statement?.type === "ReturnStatement");
  if (error !== undefined) {
    rewrite.replaceRange(startOf(statement), endOf(statement), `throw ${error}${rewrite.style.semicolon}`);
    return rewrite.drop(value);
  }
  need(!rewrite.file.text.slice(startOf(statement), startOf(value)).includes("("));
  rewrite.replaceRange(startOf(statement), startOf(value), "throw new Error(");
  rewrite.insert(endOf(value), ")");
}

export function rethrow({ clause, exit, handler }: SilencedFailure): Fix[] {
  return attempt(clause.frame, (rewrite) => {
    // In Genkit a throw fails the whole `generate` call.
    need(handler.framework !== "Genkit");
    const error = errorNameOf(rewrite, clause.node);
    if (exit) {
      need(findAll(exit, isCall).every((call) => /^(String|toString|stringify)$/.test(calleeName(call) ?? "")));
      rewrite.replaceRange(startOf(exit), endOf(exit), `throw ${error}${rewrite.style.semicolon}`);
      rewrite.drop(exit);
    } else addToBlock(rewrite, clause.node.body, `throw ${error}`, "last");
    return {
      title: "Throw the error again",
      unsafe:
        handler.spec.kind === "tool"
          ? "An error that was passed over now fails the tool."
          : "The job is now retried, and repeats each effect that has no key.",
    };
  });
}
