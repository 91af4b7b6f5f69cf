import { handlersIn } from "../handlers/find.ts";
import type { Handler } from "../handlers/handler.ts";
import { CACHED, LOADS, SAVES } from "../heuristics/accessors.ts";
import { spellingsOf, wordsOf } from "../heuristics/spelling.ts";
import {
  AGENT_STAGE,
  BUILDS_INDEX,
  DATA_FOLDER,
  DESCRIPTION,
  HANDS_ON,
  IN_STATE_FOLDER,
  KEEPS_STATE,
  NOT_STATE_CODE,
  NOT_STATE_FILE,
  NOT_STATE_FOLDER,
  OTHER_FORMAT,
  SETTINGS,
  SHARED_FILE,
  SIGN_IN,
  STATE_FILE,
} from "../heuristics/state-files.ts";
import { isOnFile, type KnownOperation } from "../operations/operation.ts";
import { payloadOf, withoutEncoding } from "../operations/parts.ts";
import { operationsIn } from "../operations/reach.ts";
import { accessPath, contains, functionAround, spellingsIn, spells } from "../syntax/nodes.ts";
import { refTo } from "../values/frame.ts";
import { holdsEntries, holdsStatus } from "./contents.ts";
import { counterpartOf, namesAround, startOfRoute, type FileAccess } from "./file-accesses.ts";
import { pathUsedBy, type FilePath } from "./paths.ts";

/** Whether the file holds state that a later run or another process goes on from. */
export function holdsState(access: FileAccess): boolean {
  const other = counterpartOf(access);
  if (isStoreOfEntries(access, other)) return true;
  if (isSomethingElse(access, other)) return false;
  if (isShared(access.path)) return true;
  if (access.path.text.includes("?")) return false;
  return isCalledState(access) || isPartOfWork(access) || (other !== undefined && isStore(access, other));
}

/** The code loads a collection, adds to it and saves it. Only the file's own name can still say that it is no state. */
function isStoreOfEntries(access: FileAccess, other: FileAccess | undefined): boolean {
  const { text, name, nameWords, folderWords } = access.path;
  if (!other || text.includes("?") || OTHER_FORMAT.test(name)) return false;
  if (NOT_STATE_FILE.test(nameWords) || NOT_STATE_FOLDER.test(folderWords) || SETTINGS.test(wordsOf([name])))
    return false;
  const write = access.operation.does === "read" ? other : access;
  return !NOT_STATE_CODE.test(wordsOf(namesAround(access))) && holdsEntries(write.operation);
}

/** To lose it costs little: it holds settings, or a status that the next write gives again. */
export function mattersLittle(access: FileAccess): boolean {
  const other = counterpartOf(access);
  if (isStoreOfEntries(access, other)) return false;
  const write = access.operation.does === "read" ? other : access;
  const isOfHandler = (one: FileAccess): boolean => {
    const site = startOfRoute(one);
    return handlersIn(site.frame).some(({ fn }) => contains(fn.node, site.node));
  };
  return (
    holdsSettings(access.operation) ||
    (!!write && !isShared(access.path) && !isOfHandler(write) && holdsStatus(write.operation))
  );
}

export const isShared = ({ nameWords, folderWords }: FilePath): boolean =>
  SHARED_FILE.test(`${nameWords} ${folderWords}`);

const isSpelledAsState = ({ name }: FilePath): boolean =>
  // `database.json` as often says where a database is.
  STATE_FILE.test(wordsOf([name])) && !name.startsWith("database.");

/** One person changes these, one command at a time. A folder such as `~/.config` may also hold real state. */
export function holdsSettings(operation: KnownOperation): boolean {
  const path = isOnFile(operation) ? pathUsedBy(operation) : undefined;
  if (!path) return false;
  const around = wordsOf([path.folderWords, ...namesAround({ operation })]);
  return (
    SETTINGS.test(path.nameWords) ||
    (!isSpelledAsState(path) && !STATE_FILE.test(path.nameWords) && SETTINGS.test(around))
  );
}

/** Configuration, credentials, caches, reports and the like. */
function isSomethingElse(access: FileAccess, other: FileAccess | undefined): boolean {
  const { name, nameWords, folderWords } = access.path;
  const { call } = access.operation;
  if (OTHER_FORMAT.test(name)) return true;
  if (SETTINGS.test(nameWords) || NOT_STATE_FILE.test(nameWords) || NOT_STATE_FOLDER.test(folderWords)) return true;
  if (name.startsWith("index.") && spellingsOf(call.frame.file).some((text) => BUILDS_INDEX.test(text))) return true;
  if (keepsSignIn(access) || (other && keepsSignIn(other))) return true;
  if (isSpelledAsState(access.path)) return false;
  const [codeWords, fn] = [wordsOf(namesAround(access)), functionAround(call.node)];
  return (
    SETTINGS.test(codeWords) ||
    NOT_STATE_CODE.test(codeWords) ||
    (!!fn && spells(fn, CACHED)) ||
    (!other && writesDescription(access))
  );
}

const SHORT_FUNCTION = 120;

/** A file of credentials may be called `session.json`. The short function that reads or writes it tells. */
function keepsSignIn({ operation }: FileAccess): boolean {
  const fn = functionAround(operation.call.node);
  return !!fn && spellingsIn(fn).length < SHORT_FUNCTION && spells(fn, SIGN_IN);
}

const writesDescription = ({ operation }: FileAccess): boolean =>
  payloadOf(operation)
    .flatMap(withoutEncoding)
    .some(({ node }) => DESCRIPTION.test(accessPath(node)?.names[0] ?? ""));

/** By its name, by its folder, or by the function that is given its path. */
export function isCalledState(access: FileAccess): boolean {
  const { text, name, nameWords, isFixed } = access.path;
  if (STATE_FILE.test(wordsOf([name]))) return true;
  // One file for each session or task, in a folder that says so.
  if (name === "*.json" && STATE_FILE.test(wordsOf(text.split("/").slice(-2, -1)))) return true;
  if (isFixed) return STATE_FILE.test(nameWords) || IN_STATE_FOLDER.test(text);
  return !/\w/.test(name) && namesAround(access).some((one) => KEEPS_STATE.test(one));
}

/** A job uses the file, a rename puts it in place, or it keeps what a model has just said. */
function isPartOfWork(access: FileAccess): boolean {
  const { call, does, known } = access.operation;
  const [site, fn] = [startOfRoute(access), functionAround(call.node)];
  const isUser = (one: Handler): boolean =>
    one.spec.kind === "job" && one.fn.frame === site.frame && contains(one.fn.node, site.node);
  const asksModel = (): boolean => !!fn && operationsIn(refTo(fn, call)).some((one) => one.does === "model");
  return (
    HANDS_ON.test(wordsOf(namesAround(access))) ||
    (access.path.isFixed &&
      (handlersIn(site.frame).some(isUser) || (does !== "read" && (!!known.spec.movesFrom || asksModel()))))
  );
}

/** A tool that edits its user's settings also reads a file and writes it again, so that alone is not enough. */
function isStore(access: FileAccess, other: FileAccess): boolean {
  const { name, nameWords, folderWords, isFixed } = access.path;
  if (STATE_FILE.test(wordsOf([nameWords, ...namesAround(access), name.includes("*") ? folderWords : ""]))) return true;
  if (!isFixed || !functionAround(access.operation.call.node)) return false;
  const [read, write] = access.operation.does === "read" ? [access, other] : [other, access];
  const [readers, writers] = [namesAround(read), namesAround(write)];
  const joinsStages =
    readers.join() !== writers.join() && [readers, writers].every((names) => AGENT_STAGE.test(wordsOf(names)));
  return (
    (readers.some((one) => LOADS.test(one)) && writers.some((one) => SAVES.test(one))) ||
    DATA_FOLDER.test(`${folderWords} ${nameWords}`) ||
    handlersIn(startOfRoute(access).frame).length > 0 ||
    joinsStages
  );
}
