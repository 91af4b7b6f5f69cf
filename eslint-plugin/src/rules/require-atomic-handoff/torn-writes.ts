import { takesTurns } from "../../analysis/decisions/overlap.ts";
import { callsIn as callsOfBody } from "../../analysis/handlers/callbacks.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import { accessesAt, counterpartOf, fileAccessesIn, type FileAccess } from "../../analysis/handoffs/file-accesses.ts";
import { standsInForDatabase } from "../../analysis/handoffs/stand-in-files.ts";
import {
  holdsSettings,
  holdsState,
  isCalledState,
  isShared,
  mattersLittle,
} from "../../analysis/handoffs/state-files.ts";
import { wordsOf } from "../../analysis/heuristics/spelling.ts";
import { ASKS_IF_THERE, DATABASE_FILE, DOCUMENT_TEXT, TEMPORARY_FILE } from "../../analysis/heuristics/state-files.ts";
import { valuesIn } from "../../analysis/operations/api.ts";
import { isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { payloadOf, withoutEncoding } from "../../analysis/operations/parts.ts";
import { oncePerPlace, showsInOtherFile } from "../../analysis/ownership.ts";
import { lastStopIn } from "../../analysis/results/effects.ts";
import type { SourceFile } from "../../analysis/source.ts";
import { catchAround, conditionsOn, provenBy, type Condition } from "../../analysis/syntax/control.ts";
import { testsIn } from "../../analysis/syntax/named-values.ts";
import {
  argumentsOf,
  bodyAround,
  calleeName,
  findAll,
  functionAround,
  isCall,
  spellingsIn,
  spells,
  startOf,
  stringOf,
  variablesIn,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { trace } from "../../analysis/values/flow.ts";
import { refTo, remembered, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { callsIn } from "../../analysis/values/origin.ts";
import { constantString } from "../../analysis/values/resolve.ts";
import { identityOf } from "../../analysis/values/text.ts";

/** State that a reader, or the next run after a crash, can find half written. */
export interface TornWrite {
  readonly write: KnownOperation;
  /** The file that is meant: the one written, or the one that the temporary file becomes. */
  readonly target: FileAccess;
  /** Set where the write goes to a temporary file whose name every writer shares. */
  readonly rename: KnownOperation | undefined;
  /** It holds settings, stands in for a database, or only a second process could do harm and nothing speaks of one. */
  readonly isDoubtful: boolean;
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
  const found = writes.flatMap((access): TornWrite[] => {
    const { operation: write } = access;
    if (write.known.spec.movesFrom || write.known.spec.atomic || keepsOldContent(write) || startsMissingFile(write))
      return [];
    if (!DATABASE_FILE.test(access.path.name) && !writesJson(write)) return [];
    const rename = renameOf(access);
    const target = rename ?? access;
    if (!holdsState(target)) return [];
    if (rename ? !sharesTemporaryName(access, target) : TEMPORARY_FILE.test(access.path.nameWords)) return [];
    const isAlone = rename && isSynchronous(write) && handlersIn(frame).length === 0;
    const isDoubtful =
      (rename ? holdsSettings(target.operation) : mattersLittle(access)) ||
      standsInForDatabase(write.call) ||
      (!!isAlone && !isShared(target.path) && !(isCalledState(target) && expectsOtherProcesses(frame)));
    const at = lastStopIn(frame, write.call, undefined);
    return [{ write, target, rename: rename?.operation, isDoubtful, reader: counterpartOf(target), at }];
  });
  return oncePerPlace(found.sort((a, b) => Number(a.isDoubtful) - Number(b.isDoubtful)));
});

/** The rename that follows a write in its function, or in a helper of that. */
function renameOf({ operation: { call }, identity }: FileAccess): FileAccess | undefined {
  return callsOfBody({ node: bodyAround(call.node), frame: call.frame })
    .filter((node) => startOf(node) > startOf(call.node))
    .flatMap((node) => accessesAt(refTo(node, call)))
    .find(({ operation: { known } }) =>
      valuesIn(known.api, known.spec.movesFrom).some((from) => identityOf(from) === identity),
    );
}

const MAX_FILES_ASKED = 40;

/** A package that puts the pid into the name of some other temporary file knows that several of its processes write. */
function expectsOtherProcesses({ world, file }: Frame): boolean {
  const namesFileByPid = ({ ast }: SourceFile): boolean =>
    findAll(ast, (node) => node.type === "TemplateLiteral")
      .map(spellingsIn)
      .some((parts) => parts.includes("pid") && TEMPORARY_FILE.test(wordsOf(parts)));
  return world.project
    .filesWith(file.path, { words: ["process", "pid", "renameSync"] }, MAX_FILES_ASKED)
    .some(namesFileByPid);
}

/** An exclusive create and an append never cut a file short. */
const keepsOldContent = ({ known: { api } }: KnownOperation): boolean =>
  valuesIn(api, ["2.flag"]).some((flag) => !/^w\+?$/.test(constantString(flag) ?? ""));

/** What is written when the file is not there replaces nothing. */
function startsMissingFile(write: KnownOperation): boolean {
  const { node, frame } = write.call;
  const fn = functionAround(node) ?? frame.file.ast;
  const isConstant = payloadOf(write)
    .flatMap(withoutEncoding)
    .every((value) => variablesIn(value.node).length === 0);
  const asksIfThere = ({ test, encloses }: Condition): boolean =>
    encloses && testsIn(test).some((one) => spells(one, ASKS_IF_THERE));
  if (isConstant && (catchAround(node, fn) || conditionsOn(node, fn).some(asksIfThere))) return true;
  return routeTo(write.call).some(passesMissingFile);
}

/** `if (!existsSync(file)) create(file)` */
function passesMissingFile({ node, frame }: Ref): boolean {
  const [file] = isCall(node) ? argumentsOf(node) : [];
  const findsMissing = ({ node: test, holds }: { node: Node; holds: boolean }): boolean =>
    !holds &&
    isCall(test) &&
    calleeName(test) === "existsSync" &&
    argumentsOf(test).some(
      (asked) => !!file && identityOf({ node: asked, frame }) === identityOf({ node: file, frame }),
    );
  return conditionsOn(node, bodyAround(node)).some(
    ({ test, outcome, encloses }) => encloses && provenBy(test, outcome).some(findsMissing),
  );
}

function writesJson(write: KnownOperation): boolean {
  let found = /Json|JSON/.test(write.known.api.dotted);
  let isDocument = false;
  for (const payload of found ? [] : payloadOf(write)) {
    trace(payload, (origin) => {
      found ||= callsIn(origin.path).some(({ node }) => calleeName(node) === "stringify");
      // Front matter and reports hold bits of JSON among their words.
      const node = origin.kind === "expression" ? origin.ref.node : undefined;
      isDocument ||= DOCUMENT_TEXT.test(
        (node?.type === "TemplateLiteral" ? node.quasis[0]?.value.raw : stringOf(node)) ?? "",
      );
      return !found && origin.kind === "expression";
    });
  }
  return found && !isDocument;
}

function sharesTemporaryName({ path, operation }: FileAccess, target: FileAccess): boolean {
  const unknowns = (text: string): number => text.split("*").length;
  return (
    !path.text.includes("?") && unknowns(path.text) <= unknowns(target.path.text) && !takesTurns(operation.call, "some")
  );
}
