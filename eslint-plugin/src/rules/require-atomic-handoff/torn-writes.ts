import { TAKES_TURNS } from "../../catalog/handoff-words.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import { valuesIn } from "../../analysis/operations/api.ts";
import { isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { payloadOf, withoutEncoding } from "../../analysis/operations/parts.ts";
import { oncePerPlace, showsInOtherFile } from "../../analysis/ownership.ts";
import { lastStopIn } from "../../analysis/results/effects.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { catchAround, conditionsOn, type Condition } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  calleeName,
  functionAround,
  isCall,
  variablesIn,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { trace } from "../../analysis/values/flow.ts";
import { remembered, routeTo, sourceOf, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { callsIn } from "../../analysis/values/origin.ts";
import { identityOf } from "../../analysis/values/text.ts";
import {
  counterpartOf,
  fileAccessesIn,
  holdsState,
  isShared,
  type FileAccess,
} from "../../analysis/handoffs/state-files.ts";

/** State that a reader, or the next run after a crash, can find half written. */
export interface TornWrite {
  readonly write: KnownOperation;
  /** The file that is meant: the one written, or the one that the temporary file becomes. */
  readonly target: FileAccess;
  /** Set where the write goes to a temporary file whose name every writer shares. */
  readonly rename: KnownOperation | undefined;
  /** False where only a second process could do harm, and nothing speaks of one. */
  readonly isLikely: boolean;
  readonly reader: FileAccess | undefined;
  readonly at: Ref;
}

export function tornWritesIn(frame: Frame): TornWrite[] {
  const writesOfFile = (program: Ref): Ref[] => foundIn(program).map(({ write }) => write.call);
  return foundIn({ node: frame.file.ast, frame }).filter(
    ({ write }) => !showsInOtherFile(frame, write.call, writesOfFile),
  );
}

const foundIn = remembered(({ frame }: Ref): TornWrite[] => {
  const writes = fileAccessesIn(frame).filter(({ operation }) => operation.does === "replace");
  const renames = writes.filter(({ operation }) => operation.known.spec.movesFrom);
  const found = writes.flatMap((access): TornWrite[] => {
    const { operation: write } = access;
    if (write.known.spec.movesFrom || write.known.spec.atomic || keepsOldContent(write) || startsMissingFile(write))
      return [];
    const rename = renames.find(
      ({ operation: { call, known } }) =>
        call.frame === write.call.frame &&
        valuesIn(known.api, known.spec.movesFrom).some((from) => identityOf(from) === access.identity),
    );
    const target = rename ?? access;
    if (!holdsState(frame, target) || !writesJson(write)) return [];
    if (
      rename ? !sharesTemporaryName(access, target) : /(^| )(tmp|temp|staging|scratch)( |$)/.test(access.path.nameWords)
    )
      return [];
    const isLikely = !rename || !isSynchronous(write) || isShared(target.path) || handlersIn(frame).length > 0;
    const at = lastStopIn(frame, write.call, undefined);
    return [{ write, target, rename: rename?.operation, isLikely, reader: counterpartOf(frame, target), at }];
  });
  return oncePerPlace(found);
});

/** An exclusive create and an append never cut a file short. */
const keepsOldContent = ({ known: { api } }: KnownOperation): boolean =>
  valuesIn(api, ["2.flag"]).some((flag) => !/^.w\+?.$/.test(sourceOf(flag)));

/** What is written when the file is not there replaces nothing. */
function startsMissingFile(write: KnownOperation): boolean {
  const { node, frame } = write.call;
  const fn = functionAround(node) ?? frame.file.ast;
  const isConstant = payloadOf(write)
    .flatMap(withoutEncoding)
    .every((value) => variablesIn(value.node).length === 0);
  const asksIfThere = ({ test, encloses }: Condition): boolean =>
    encloses && /exists|ENOENT/i.test(sourceOf({ node: test, frame }));
  if (isConstant && (catchAround(node, fn) || conditionsOn(node, fn).some(asksIfThere))) return true;
  return routeTo(write.call).some(passesMissingFile);
}

/** `if (!existsSync(file)) create(file)` */
function passesMissingFile({ node, frame }: Ref): boolean {
  const [file] = isCall(node) ? argumentsOf(node) : [];
  const code = (one: Node): string => sourceOf({ node: one, frame });
  return conditionsOn(node, functionAround(node) ?? frame.file.ast).some(
    ({ test, outcome, encloses }) =>
      encloses &&
      outcome === true &&
      /^!\s*(\w+\.)?existsSync\(/.test(code(test)) &&
      code(test).includes(`(${code(file ?? node)})`),
  );
}

function writesJson(write: KnownOperation): boolean {
  let found = /Json|JSON/.test(write.known.api.dotted);
  let isDocument = false;
  for (const payload of found ? [] : payloadOf(write)) {
    trace(payload, (origin) => {
      found ||= callsIn(origin.path).some(({ node }) => calleeName(node) === "stringify");
      // Front matter and reports hold bits of JSON among their words.
      const hasWords = origin.kind === "expression" && /^["'`][^$]*?\w+:|^["'`](---|#)/.test(sourceOf(origin.ref));
      isDocument ||= hasWords;
      return !found && origin.kind === "expression";
    });
  }
  return found && !isDocument;
}

function sharesTemporaryName({ path, operation }: FileAccess, target: FileAccess): boolean {
  const unknowns = (text: string): number => text.split("*").length;
  const takesTurns = TAKES_TURNS.test(codeOf(operation.call.frame.file));
  return !path.text.includes("?") && unknowns(path.text) <= unknowns(target.path.text) && !takesTurns;
}
