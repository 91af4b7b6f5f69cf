import { FLAG_FIELD, STATE_FIELD, TIME_FIELD, wordsIn } from "../../catalog/conventions.ts";
import { isOnFile, isSynchronous, type KnownOperation } from "../operations/operation.ts";
import { addressOf, fieldsOf, payloadOf } from "../operations/parts.ts";
import { canReach, conditionsOn } from "../syntax/control.ts";
import { memberName, unwrap, withWrappers, type Body, type Node } from "../syntax/nodes.ts";
import { liftTo, trace } from "../values/flow.ts";
import { sameRef, type Ref } from "../values/frame.ts";
import { pauseBetween, waitsLong, type Pause } from "./pauses.ts";
import { isProtected, type Act } from "./protection.ts";
import { relationOf, sameResource, type Relation } from "./relation.ts";
import { canChange, onlyTestsPresence, testsIn, usesOf, type Read, type Use } from "./uses.ts";

/** A read that a write depends on, and that nothing checks again. */
export interface Input extends Read {
  readonly relation: Relation;
  /** Undefined for a plain read-modify-write. */
  readonly pause: Pause | undefined;
  /** All that the decision takes from it. */
  readonly uses: readonly Use[];
}

/** The read as an input of the write, if the write depends on it in a way that a change would spoil. */
export function inputOf(body: Ref<Body>, read: Read, act: Act, reads: readonly Read[]): Input | undefined {
  const { operation } = act;
  if (read.site === act.site || !canReach(read.site.end.node, act.site.call.node)) return undefined;
  // With no pause, only a write to what was read can be at fault.
  const pause = pauseBetween(body, read, act);
  if (!pause && !sameResource(read.operation, operation)) return undefined;

  const sent = payloadOf(operation).flatMap((value) => liftTo(body, value));
  const tests = conditionsOn(act.site.call.node, body.node).flatMap(({ test }) => testsIn(test));
  const testedDirectly = tests.flatMap((test) =>
    usesOf(body, read, [test], false).filter((use) => !onlyTestsPresence(test, use)),
  );
  // `if (!approved)` tests an answer about the record.
  const judged = tests.flatMap((test) =>
    usesOf(body, read, [test], false).length === 0 ? usesOf(body, read, [test], true) : [],
  );
  const uses = [...usesOf(body, read, sent, true), ...testedDirectly, ...judged];
  if (!uses.some(canChange)) return undefined;

  const relation = relationOf(body, read, operation);
  const input: Input = { ...read, relation, pause, uses };
  const waitedLong = pause !== undefined && waitsLong(pause.operation);
  const isFault = (): boolean => {
    if (relation === "same") {
      return (
        waitedLong ||
        (pause !== undefined && !isOnFile(operation)) ||
        isReadModifyWrite(body, input, act, usesOf(body, read, sent, false))
      );
    }
    if (!pause || isOnFile(read.operation) || isOnFile(operation)) return false;
    if (operation.movesMoney) return relation === "about" || [...testedDirectly, ...judged].some(canChange);

    // Most of what a model is shown is mere context, so for other acts the code must test the record's state itself.
    const testsState = testedDirectly.some(isState);
    if (operation.known.request) return waitedLong && relation === "about" && (testsState || judged.some(canChange));
    // Where the write changes one record that was read, each other record that allowed it counts too.
    const isSecondInput = reads.some((other) => other !== read && relationOf(body, other, operation) === "same");
    return (
      waitedLong &&
      testsState &&
      (operation.does === "send" ? relation === "about" : isSecondInput && sameRef(operation.call, act.site.call))
    );
  };
  return isFault() && !isProtected(body, read, act, relation, pause?.site ?? read.site) ? input : undefined;
}

/** A status, a flag or a compared value. A test that some other field is filled in only checks the set-up. */
function isState(use: Use): boolean {
  const { field, node } = use;
  const isCompared = node !== undefined && withWrappers(node).parent?.type === "BinaryExpression";
  return field !== undefined && canChange(use) && (isCompared || STATE_FIELD.test(field) || FLAG_FIELD.test(field));
}

function isReadModifyWrite(body: Ref<Body>, input: Input, { operation }: Act, sent: readonly Use[]): boolean {
  // Nothing else in the process can come between two synchronous calls, and only a file is open to other processes.
  if (isOnFile(operation) ? isChosenByCaller(operation) : isSynchronous(operation)) return false;

  if (operation.does === "replace") return sent.some(canChange);
  const written = fieldsOf(operation);
  if (written.length === 0) return operation.does === "update" && sent.some(canChange) && !operation.known.statement;
  return written.some(({ name, value }) => {
    const isThisField = (part: string | undefined): boolean =>
      part !== undefined && wordsIn(part).join() === wordsIn(name).join();
    // `old.name ?? given` keeps a value or fills it in. Only one that is worked out from the old can lose a change.
    const made = liftTo(body, value)
      .flatMap(alternativesOf)
      .filter((node) => node.type !== "MemberExpression" || !isThisField(memberName(node)));
    return (
      !TIME_FIELD.test(name) &&
      usesOf(body, input, made, false).some((use) => canChange(use) && [use.field, ...use.path].some(isThisField))
    );
  });
}

function alternativesOf(value: Node): Node[] {
  const node = unwrap(value);
  if (node.type === "LogicalExpression") return [node.left, node.right].flatMap(alternativesOf);
  return node.type === "ConditionalExpression" ? [node.consequent, node.alternate].flatMap(alternativesOf) : [node];
}

/** A file whose whole path is an input is the user's document, not state that agents share. */
function isChosenByCaller(operation: KnownOperation): boolean {
  let [hasInput, hasName] = [false, false];
  for (const path of addressOf(operation)) {
    trace(path, (origin) => {
      const node = origin.kind === "expression" ? origin.ref.node : undefined;
      hasInput ||= origin.kind === "parameter" && origin.fn.node.parent.type !== "MethodDefinition";
      hasName ||=
        (node?.type === "Literal" || node?.type === "TemplateLiteral") &&
        /\.\w{2,5}\W*$/.test(node.type === "Literal" ? String(node.value) : (node.quasis.at(-1)?.value.raw ?? ""));
      return true;
    });
  }
  return hasInput && !hasName;
}
