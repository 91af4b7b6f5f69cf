import {
  NOT_STATE_FILE,
  NOT_STATE_FOLDER,
  ONE_OFF_SOURCE,
  SHARED_FILE,
  STATE_FILE,
} from "../../catalog/handoff-words.ts";
import { valuesIn } from "../operations/api.ts";
import { isOnFile, type KnownOperation, type Operation } from "../operations/operation.ts";
import { resourceOf } from "../operations/parts.ts";
import { operationsAt } from "../operations/reach.ts";
import { indexOf } from "../syntax/file-index.ts";
import { argumentsOf, calleeName, declaredName, functionAround, type CallNode } from "../syntax/nodes.ts";
import { remembered, type Frame, type Ref } from "../values/frame.ts";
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

const accessesOf = remembered(({ frame }: Ref): FileAccess[] => {
  const { text, path } = frame.file;
  if (!MENTIONS_FILES.test(text) || !/json/i.test(text) || isOneOff(path)) return [];
  const { calls } = indexOf(frame.file);
  const direct = calls.filter((call) => TOUCHES_FILE.test(calleeName(call) ?? ""));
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
      return file ? { operation, path: pathOf(file), identity: resourceOf(operation) ?? "" } : [];
    });
});

/** Only the nearest folders count: a whole project may lie in one that is called `scripts`. */
const isOneOff = (path: string): boolean => ONE_OFF_SOURCE.test(`/${path.split(/[\\/]/).slice(-3).join("/")}`);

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

/** Whether the file holds state that a later run or another process goes on from. */
export function holdsState(frame: Frame, access: FileAccess): boolean {
  const { name, nameWords, folderWords } = access.path;
  const extension = /\.(\w+)$/.exec(name)?.[1];
  if (extension && !/^(json|jsonl|ndjson|state|dat)$/.test(extension)) return false;
  if (NOT_STATE_FILE.test(nameWords) || NOT_STATE_FOLDER.test(folderWords)) return false;
  if (isShared(access.path)) return true;
  if (access.path.text.includes("?")) return false;
  const isNamedState = STATE_FILE.test(nameWords) || (name.includes("*") && STATE_FILE.test(folderWords));
  const isSpelledOut = /^[^*]+\.\w+$/.test(name);
  return counterpartOf(frame, access) ? isNamedState || isSpelledOut : isNamedState && isSpelledOut;
}
