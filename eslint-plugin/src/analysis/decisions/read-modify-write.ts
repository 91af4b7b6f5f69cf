import { wordsIn } from "../../catalog/words.ts";
import { FIXED_FIELD, TIME_FIELD } from "../heuristics/fields.ts";
import { DATA_FILE, WHOLE_PATH } from "../heuristics/state-files.ts";
import { isOnFile, isSynchronous, isWrite, type KnownOperation } from "../operations/operation.ts";
import { addressOf, fieldsOf, payloadOf } from "../operations/parts.ts";
import { changesOf } from "../operations/written.ts";
import type { Write } from "../syntax/file-index.ts";
import { accessPath, calleeName, stringOf, unwrap, type Body, type Node } from "../syntax/nodes.ts";
import { bindingOf, writesTo } from "../syntax/scope.ts";
import { derivesFrom, liftTo, trace } from "../values/flow.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { callsIn, namesIn, stopsOn, type Origin } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";
import { canChange, usesOf, type Act, type Read, type Use } from "./uses.ts";

/** Whether the write stores a value that is worked out from what it replaces. `sent` is what it takes from the read. */
export function isReadModifyWrite(body: Ref<Body>, input: Read, { operation }: Act, sent: readonly Use[]): boolean {
  // Nothing else in the process can come between two synchronous calls, and only a file is open to other processes.
  if (isOnFile(operation) ? !isSharedFile(operation) : isSynchronous(operation)) return false;

  if (operation.does === "replace") return sent.some((use) => canChange(use) && !givesFixedField(use));
  const written = fieldsOf(operation);
  const relative = changesOf(operation).filter(({ isRelative }) => isRelative);
  if (written.length === 0) {
    // A helper that reads and then acts gives back how that went, and not the record.
    const givesRecord = !input.site.operations.some(isWrite);
    return operation.does === "update" && givesRecord && sent.some(canChange) && !operation.known.statement;
  }
  return written.some(({ name, value }) => {
    const isThisField = (part: string | undefined): boolean =>
      part !== undefined && wordsIn(part).join() === wordsIn(name).join();
    // `old.name ?? given` keeps a value or fills it in. Only one that is worked out from the old can lose a change.
    const made = liftTo(body, value)
      .flatMap(alternativesOf)
      .filter((node) => !isKeptAsRead(refTo(node, body), input));
    return (
      !TIME_FIELD.test(name) &&
      !relative.some((change) => change.name === name) &&
      usesOf(body, input, made, false).some((use) => canChange(use) && [use.field, ...use.path].some(isThisField))
    );
  });
}

/** A record that is replaced may still keep the time at which it was first made. */
const givesFixedField = ({ trail }: Use): boolean =>
  stopsOn(trail).some(({ ref }) => FIXED_FIELD.test(accessPath(ref.node)?.names.at(-1) ?? ""));

function isKeptAsRead(value: Ref, { site }: Read): boolean {
  const root = accessPath(value.node)?.root;
  const binding = root?.type === "Identifier" ? bindingOf(value.frame.file, root) : undefined;
  const isChanged = ({ target, node }: Write): boolean =>
    target.length > 0 || node.type !== "AssignmentExpression" || node.operator !== "=";
  if (!binding || writesTo(value.frame.file, binding).some(isChanged)) return false;
  const isRead = ({ node }: Ref): boolean => unwrap(node) === site.end.node;
  const origins = resolve(value, [], { until: isRead });
  const isPlainCopy = (origin: Origin): boolean =>
    origin.kind === "expression" &&
    isRead(origin.ref) &&
    callsIn(origin.path).every((call) => calleeName(call.node) === "json");
  return (
    origins.some(isPlainCopy) &&
    origins.every(
      (origin) => origin.kind !== "expression" || !/^(Binary|Array|Object)Expression$/.test(origin.ref.node.type),
    )
  );
}

function alternativesOf(value: Node): Node[] {
  const node = unwrap(value);
  if (node.type === "LogicalExpression") return [node.left, node.right].flatMap(alternativesOf);
  return node.type === "ConditionalExpression" ? [node.consequent, node.alternate].flatMap(alternativesOf) : [node];
}

/** Whether a file holds state that runs share. One whose whole path is an input is the user's document. */
function isSharedFile(operation: KnownOperation): boolean {
  let [hasInput, isGivenWhole, hasName] = [false, false, false];
  for (const path of addressOf(operation)) {
    trace(path, (origin) => {
      const node = origin.kind === "expression" ? origin.ref.node : undefined;
      if (origin.kind === "parameter" && origin.fn.node.parent.type !== "MethodDefinition") {
        hasInput = true;
        isGivenWhole ||= WHOLE_PATH.test(namesIn(origin.path).at(-1) ?? origin.name);
      }
      const text = node?.type === "TemplateLiteral" ? node.quasis.at(-1)?.value.raw : stringOf(node);
      hasName ||= DATA_FILE.test(text ?? "");
      return true;
    });
  }
  return !isGivenWhole && (hasName || (!hasInput && holdsJson(operation)));
}

export const holdsJson = (operation: KnownOperation): boolean =>
  payloadOf(operation).some((value) =>
    derivesFrom(value, (origin) => origin.kind === "global" && origin.name === "JSON"),
  );
