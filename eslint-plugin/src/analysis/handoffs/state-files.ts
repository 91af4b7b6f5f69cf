import { wordsIn } from "../../catalog/conventions.ts";
import {
  AGENT_STAGE,
  BUILDS_INDEX,
  DATA_FOLDER,
  KEEPS_STATE,
  LOADS,
  NOT_STATE_CODE,
  NOT_STATE_FILE,
  NOT_STATE_FOLDER,
  ONE_OFF_SOURCE,
  SAVES,
  SHARED_FILE,
  SIGN_IN,
  STATE_FILE,
} from "../../catalog/handoff-words.ts";
import { handlersIn } from "../handlers/find.ts";
import { valuesIn } from "../operations/api.ts";
import { isOnFile, type KnownOperation, type Operation } from "../operations/operation.ts";
import { resourceOf } from "../operations/parts.ts";
import { operationsAt, sitesIn } from "../operations/reach.ts";
import { isInFile } from "../ownership.ts";
import type { SourceFile } from "../source.ts";
import { codeOf } from "../syntax/comments.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  ancestorsOf,
  argumentsOf,
  calleeName,
  contains,
  declaredName,
  functionAround,
  isCall,
  isClass,
  isFunction,
  keyName,
} from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { fileFrame, refTo, remembered, routeTo, sourceOf, type Frame, type Ref } from "../values/frame.ts";
import { pathOf, type FilePath } from "./paths.ts";

/** A read, a write or a rename of a whole file. */
export interface FileAccess {
  readonly operation: KnownOperation;
  readonly path: FilePath;
  readonly identity: string;
}

const TOUCHES_FILE = /^(read|write|output)(File|Json|JSON)(Atomic)?(Sync)?$|^(rename|move)(Sync)?$/;
const MAY_BE_FILE_HELPER = /^_*(safe|try)?(read|load|write|save|persist)/i;
const MENTIONS_FILES = /(read|write|output)(File|Json|JSON)|\w\.json["'`]/;

export const fileAccessesIn = (frame: Frame): FileAccess[] => accessesOf({ node: frame.file.ast, frame });

/** A lock is named after its file, and is no access to it. */
const withoutLockNames = (text: string): string =>
  text.includes("guardDecision") ? text.replace(/\block: ["']file:.*?["']/g, "") : text;

const accessesOf = remembered(({ frame }: Ref): FileAccess[] => {
  const text = withoutLockNames(codeOf(frame.file));
  if (!MENTIONS_FILES.test(text) || !/json/i.test(text) || isOneOff(frame.file.path)) return [];
  const { calls } = indexOf(frame.file);
  const aliases = aliasesIn(frame.file);
  const direct = calls.filter(
    (call) => TOUCHES_FILE.test(calleeName(call) ?? "") || aliases.has(calleeName(call) ?? ""),
  );
  // A helper that is given the path says nothing about the file. Its callers do.
  const helpers = new Set(direct.map((call) => declaredName(functionAround(call) ?? call)));
  const namesJsonFile = /\w\.json["'`]/.test(text);
  const passesPath = (call: CallNode): boolean => {
    const name = calleeName(call) ?? "";
    return argumentsOf(call).length > 0 && (helpers.has(name) || (namesJsonFile && MAY_BE_FILE_HELPER.test(name)));
  };
  return [...new Set([...direct, ...calls.filter(passesPath)])]
    .flatMap((node) => operationsAt({ node, frame }).filter(isWholeFileAccess))
    .flatMap((operation) => {
      const [file] = valuesIn(operation.known.api, operation.known.spec.resource);
      const path = file && pathOf(file);
      const isOwn = path && (isInFile(frame, operation.call) || isNamedBy(frame, text, operation, file, path));
      return isOwn ? { operation, path, identity: resourceOf(operation) ?? "" } : [];
    });
});

/** A fault in another file is this one's business only where this one gives the file its name. */
function isNamedBy(frame: Frame, text: string, { call }: KnownOperation, file: Ref, { name }: FilePath): boolean {
  const ending = name.split("*").at(-1) ?? "";
  if (!/\w/.test(name) || !text.includes(ending)) return false;
  const alone = pathOf({ node: file.node, frame: fileFrame(frame.world, file.frame.file) });
  if (alone.name === name) return false;
  const route = routeTo(call);
  const passesName = (stop: Ref): boolean =>
    isCall(stop.node) && argumentsOf(stop.node).some((value) => pathOf(refTo(value, stop)).text.includes(ending));
  return (
    route.some((stop) => isInFile(frame, stop) && passesName(stop)) ||
    !route.some((stop) => !isInFile(frame, stop) && codeOf(stop.frame.file).includes(name) && passesName(stop))
  );
}

/** The `save` of `import { writeFile as save }` and of `const { writeFile: save } = require("fs")`. */
function aliasesIn(file: SourceFile): Set<string> {
  const bindings = [...(indexOf(file).scopes.get(file.ast)?.values() ?? [])];
  const takenName = ({ parent }: Node): string | undefined =>
    parent?.type === "ImportSpecifier"
      ? keyName({ key: parent.imported, computed: false })
      : parent?.type === "Property"
        ? keyName(parent)
        : undefined;
  return new Set(bindings.flatMap(({ id }) => (TOUCHES_FILE.test(takenName(id) ?? "") ? id.name : [])));
}

/** Only the nearest folders count: a whole project may lie in one that is called `scripts`. */
export const isOneOff = (path: string): boolean => ONE_OFF_SOURCE.test(`/${path.split(/[\\/]/).slice(-3).join("/")}`);

const isWholeFileAccess = (operation: Operation): operation is KnownOperation =>
  isOnFile(operation) && (operation.does === "read" || operation.does === "replace");

export const isShared = ({ nameWords, folderWords }: FilePath): boolean =>
  SHARED_FILE.test(`${nameWords} ${folderWords}`);

/** The access of the other kind, in the checked file, to the same file. */
export function counterpartOf(frame: Frame, { operation, path, identity }: FileAccess): FileAccess | undefined {
  return fileAccessesIn(frame).find(
    (other) =>
      other.operation.does !== operation.does &&
      (other.identity === identity || (/^[^*?]+$/.test(path.name) && other.path.text === path.text)),
  );
}

/** The names of the functions and classes that an access is made from. */
export const namesAround = ({ operation }: FileAccess): string[] =>
  routeTo(operation.call)
    .flatMap(({ node }) => [...ancestorsOf(node)])
    .flatMap((outer) => (isFunction(outer) || isClass(outer) ? (declaredName(outer) ?? []) : []));

function isUsedByJob(frame: Frame, { operation }: FileAccess): boolean {
  const [site = operation.call] = routeTo(operation.call);
  return handlersIn(frame).some(
    ({ spec, fn }) => spec.kind === "job" && fn.frame === frame && contains(fn.node, site.node),
  );
}

const SHORT_FUNCTION = 900;

/** A file of credentials may be called `session.json`. The short function that reads or writes it tells. */
function keepsSignIn(access: FileAccess | undefined): boolean {
  const fn = access && functionAround(access.operation.call.node);
  const code = fn ? sourceOf(refTo(fn, access.operation.call)) : "";
  return code.replace(/\s+/g, " ").length < SHORT_FUNCTION && SIGN_IN.test(code);
}

const writesDescription = ({ operation }: FileAccess): boolean =>
  /stringify\(\s*(meta(data)?|manifest|config|settings)\b/.test(sourceOf(operation.call));

/** What a model has just said is written down for some later reader. */
function keepsAnswer({ operation: { call } }: FileAccess): boolean {
  const fn = functionAround(call.node);
  return !!fn && sitesIn(refTo(fn, call)).some(({ operations }) => operations.some(({ does }) => does === "model"));
}

/** One stage of an agent writes the file, and another reads it. */
function joinsStages(...accesses: FileAccess[]): boolean {
  const [first, second] = accesses.map((access) => namesAround(access).join(" "));
  return first !== second && [first, second].every((names) => AGENT_STAGE.test(wordsIn(names ?? "").join(" ")));
}

/** Whether the file holds state that a later run or another process goes on from. */
export function holdsState(frame: Frame, access: FileAccess): boolean {
  const { text, name, nameWords, folderWords, isFixed } = access.path;
  const extension = /\.(\w+)$/.exec(name)?.[1];
  if (extension && !/^(json|jsonl|ndjson|state|dat)$/.test(extension)) return false;
  if (NOT_STATE_FILE.test(nameWords) || NOT_STATE_FOLDER.test(folderWords)) return false;
  const codeWords = wordsIn(namesAround(access).join(" ")).join(" ");
  const isSpelledAsState = STATE_FILE.test(wordsIn(name).join(" "));
  // `database.json` as often says where a database is.
  if ((!isSpelledAsState || name.startsWith("database.")) && NOT_STATE_CODE.test(codeWords)) return false;
  const fn = functionAround(access.operation.call.node);
  if (!isSpelledAsState && fn && /[cC]ache/.test(sourceOf(refTo(fn, access.operation.call)))) return false;
  if (/\bindex\b/.test(nameWords) && BUILDS_INDEX.test(codeOf(frame.file))) return false;
  if (keepsSignIn(access) || keepsSignIn(counterpartOf(frame, access))) return false;
  if (!isSpelledAsState && writesDescription(access) && !counterpartOf(frame, access)) return false;
  if (isShared(access.path) || /\bhand(off|over)/.test(codeWords)) return true;
  if (text.includes("?")) return false;

  const isNamedState = STATE_FILE.test(nameWords);
  if (isSpelledAsState || (isFixed && (isNamedState || /(^|\/)\.?states?\/[^/]*$/.test(text)))) return true;
  if (isFixed ? isUsedByJob(frame, access) : text === "*" && namesAround(access).some((one) => KEEPS_STATE.test(one)))
    return true;
  if (isFixed && access.operation.does !== "read" && (access.operation.known.spec.movesFrom ?? keepsAnswer(access)))
    return true;
  const other = counterpartOf(frame, access);
  if (!other) return false;
  if (isNamedState || STATE_FILE.test(codeWords) || (name.includes("*") && STATE_FILE.test(folderWords))) return true;
  // A tool that edits its user's settings also reads a file and writes it again, so that alone is not enough.
  const [read, write] = access.operation.does === "read" ? [access, other] : [other, access];
  const isStore = namesAround(read).some((one) => LOADS.test(one)) && namesAround(write).some((one) => SAVES.test(one));
  return (
    isFixed &&
    fn !== undefined &&
    (isStore ||
      DATA_FOLDER.test(`${folderWords} ${nameWords}`) ||
      handlersIn(frame).length > 0 ||
      joinsStages(read, write))
  );
}
