import type { TSESTree } from "@typescript-eslint/utils";
import { runsPerItem } from "../../analysis/handlers/retries.ts";
import { fileAccessesIn, namesAround, type FileAccess } from "../../analysis/handoffs/file-accesses.ts";
import { LOADS } from "../../analysis/heuristics/accessors.ts";
import { TELLS_OF_ERROR } from "../../analysis/heuristics/shape-checks.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { catchesFor, isReturned } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  closest,
  contains,
  functionAround,
  isCall,
  isFunction,
  memberOn,
  spells,
  startOf,
  unwrap,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { fileFrame, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";

// Code that takes a file which does not parse for one that is not there.

const saysNotKnown = (value: Node): boolean =>
  value.type === "Literal"
    ? value.value === null || value.value === false
    : accessPath(value)?.names[0] === "undefined";

/** The callback of `.then(JSON.parse).catch(() => [])`. */
export function forgivingCallback({ node }: Ref): Node | undefined {
  const callback = isReturned(node) || callTaking(node) ? functionAround(node) : undefined;
  const outerCall = callback && callTaking(callback);
  let link: Node | undefined = outerCall && calleeName(outerCall) === "then" ? outerCall : node;
  for (; link; link = callOn(memberOn(link) ?? link)) {
    const [handler] = isCall(link) && calleeName(link) === "catch" ? argumentsOf(link) : [];
    if (isFunction(handler)) return /^(Object|Array)Expression$/.test(unwrap(handler.body).type) ? handler : undefined;
  }
  return undefined;
}

/** A `catch` that does no more than log, and then goes on with a default. */
export function forgivingCatch(
  parse: Ref,
  file: FileAccess,
  writer: FileAccess | undefined,
): TSESTree.CatchClause | undefined {
  const { node, frame } = parse;
  const [clause] = catchesFor(node, functionAround(node) ?? frame.file.ast);
  const startsAfresh = (statement: Node): boolean => {
    if (statement.type === "IfStatement")
      return [statement.consequent, statement.alternate ?? []].flat().every(startsAfresh);
    if (statement.type === "BlockStatement") return statement.body.every(startsAfresh);
    return (
      onlyLogs(statement) ||
      (statement.type === "ReturnStatement" && !spells(statement, TELLS_OF_ERROR)) ||
      (statement.type === "ExpressionStatement" && statement.expression.type === "AssignmentExpression")
    );
  };
  // In a loop over many files, one that does not parse is skipped and stays as it is.
  const isSkipped = clause && closest(clause, runsPerItem, functionAround(functionAround(node) ?? node));
  if (!clause || isSkipped || !startsAfresh(clause.body)) return undefined;

  const fn = functionAround(node);
  const writes = writer ? routeTo(writer.operation.call).filter((stop) => stop.frame.file === frame.file) : [];
  // A write inside the `try` is skipped along with the rest.
  const isSkippedWrite = ({ operation, path }: FileAccess): boolean =>
    operation.does !== "read" &&
    path.name === file.path.name &&
    routeTo(operation.call).some((stop) => stop.frame.file === frame.file && contains(clause.parent, stop.node));
  if (fileAccessesIn(fileFrame(frame.world, frame.file)).some(isSkippedWrite)) return undefined;
  // A thin wrapper that is called `readFile` makes no loader of its caller.
  const names = namesAround(file).filter((name) => !/^readFile(Sync)?$/.test(name));
  const isLoader = names.some((name) => LOADS.test(name));
  // Of many files, each for one record, a damaged one is taken for a record that is not there.
  if (!file.path.isFixed && file.path.name.includes(".") && !/\w\./.test(file.path.name)) return undefined;
  const defaults = fn ? returnedBy(frame.file, fn).filter((value) => startOf(value) > startOf(clause)) : [];
  // A null says "not known", and its callers mostly build the file anew from the source.
  if (defaults.length > 0 && defaults.every(saysNotKnown)) return undefined;
  const follows = ({ node }: Ref): boolean => contains(fn ?? frame.file.ast, node) && startOf(node) > startOf(clause);
  // Code that only takes one field or a backup from the file does not go on with it as its state.
  const isState = closest(node, (outer) => /^(AssignmentExpression|ReturnStatement)$/.test(outer.type), clause.parent);
  if (writer) return isLoader || (isState && writes.some(follows)) ? clause : undefined;
  // With no write in sight, only a default that looks like real state misleads.
  const isEmptyState = (value: Node): boolean =>
    /^(Object|Array|New)Expression$/.test(soleExpression({ node: value, frame })?.node.type ?? unwrap(value).type);
  return isLoader && defaults.length > 0 && defaults.every(isEmptyState) ? clause : undefined;
}
