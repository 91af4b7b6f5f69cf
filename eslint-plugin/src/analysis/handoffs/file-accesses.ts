import { byName } from "../../catalog/by-name.ts";
import { FILE_GLOBALS } from "../../catalog/sdks/runtimes.ts";
import { attached } from "../attached.ts";
import { spellingsOf } from "../heuristics/spelling.ts";
import { MAY_BE_FILE_HELPER, ONE_OFF_SOURCE } from "../heuristics/state-files.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { valuesIn } from "../operations/api.ts";
import { isOnFile, type KnownOperation, type Operation } from "../operations/operation.ts";
import { resourceOf } from "../operations/parts.ts";
import { operationsAt } from "../operations/reach.ts";
import { isInFile } from "../ownership.ts";
import type { SourceFile } from "../source.ts";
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
  spellingsIn,
  type CallNode,
  type Node,
} from "../syntax/nodes.ts";
import { fileFrame, perFile, refTo, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { pathOf, pathUsedBy, type FilePath } from "./paths.ts";

/** A read, a write or a rename of a whole file. */
export interface FileAccess {
  readonly operation: KnownOperation;
  readonly path: FilePath;
  readonly identity: string;
}

const TOUCHES_FILE = /^(read|write|output)((Text)?File|Json|JSON)(Atomic)?(Sync)?$|^(rename|move)(Sync)?$/;

export const fileAccessesIn = perFile((frame): FileAccess[] => {
  if (isOneOff(frame.file.path)) return [];
  const { calls, identifiers } = indexOf(frame.file);
  const aliases = new Set([
    ...aliasesIn(frame.file),
    ...FILE_GLOBALS.flatMap(({ name, methods }) => (identifiers.has(name) ? methods : [])),
  ]);
  const direct = calls.filter(
    (call) => TOUCHES_FILE.test(calleeName(call) ?? "") || aliases.has(calleeName(call) ?? ""),
  );
  // A helper that is given the path says nothing about the file. Its callers do.
  const helpers = new Set(direct.map((call) => declaredName(functionAround(call) ?? call)));
  const passesPath = (call: CallNode): boolean => {
    const name = calleeName(call) ?? "";
    return (
      argumentsOf(call).length > 0 &&
      (helpers.has(name) || (MAY_BE_FILE_HELPER.test(name) && namesJsonFile(frame.file)))
    );
  };
  const own = [...new Set([...direct, ...calls.filter(passesPath)])]
    .flatMap((node) => accessesAt({ node, frame }))
    .filter((access) => isInFile(frame, access.operation.call) || isNamedBy(frame, access));
  return [...own, ...own.flatMap(askedForElsewhere)];
});

/** A lock is named after its file, and is no access to it. */
const namesJsonFile = attached((file: SourceFile) =>
  spellingsOf(file).some((text) => /^(?!file:).*\w\.json$/.test(text)),
);

export const accessesAt = (call: Ref<CallNode>): FileAccess[] =>
  operationsAt(call)
    .filter(isWholeFileAccess)
    .flatMap((operation) => {
      const path = pathUsedBy(operation);
      return path ? { operation, path, identity: resourceOf(operation) ?? "" } : [];
    });

const MAX_CALLERS = 12;

/** A helper such as `saveJson(file, value)` is at fault once, in its own file, for all the files that it is given. */
function askedForElsewhere({ operation: { call }, path }: FileAccess): FileAccess[] {
  const fn = path.name === "*" && !call.frame.call ? functionAround(call.node) : undefined;
  if (!fn || fn.params.length === 0 || !spellingsIn(fn).includes("JSON")) return [];
  return callSitesOf(refTo(fn, call))
    .filter((site) => !isInFile(call.frame, site) && !isOneOff(site.frame.file.path))
    .slice(0, MAX_CALLERS)
    .flatMap((site) => (isCall(site.node) ? accessesAt(refTo(site.node, site)) : []))
    .filter((access) => contains(fn, access.operation.call.node) && isInFile(call.frame, access.operation.call));
}

/** A fault in another file is this one's business only where this one gives the file its name. */
function isNamedBy(frame: Frame, { operation: { call, known }, path: { name } }: FileAccess): boolean {
  const ending = name.split("*").at(-1) ?? "";
  const mentions = ({ file }: Frame, part: string): boolean => spellingsOf(file).some((text) => text.includes(part));
  const [file] = valuesIn(known.api, known.spec.resource);
  if (!file || !/\w/.test(name) || !mentions(frame, ending)) return false;
  if (pathOf({ node: file.node, frame: fileFrame(frame.world, file.frame.file) }).name === name) return false;
  const route = routeTo(call);
  const passesName = (stop: Ref): boolean =>
    isCall(stop.node) && argumentsOf(stop.node).some((value) => pathOf(refTo(value, stop)).text.includes(ending));
  return (
    route.some((stop) => isInFile(frame, stop) && passesName(stop)) ||
    !route.some((stop) => !isInFile(frame, stop) && mentions(stop.frame, name) && passesName(stop))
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
export const isOneOff = byName((path) => ONE_OFF_SOURCE.test(`/${path.split(/[\\/]/).slice(-3).join("/")}`));

const isWholeFileAccess = (operation: Operation): operation is KnownOperation =>
  isOnFile(operation) && (operation.does === "read" || operation.does === "replace");

/** The call from which the access is first asked for. */
export const startOfRoute = ({ operation: { call } }: FileAccess): Ref => routeTo(call)[0] ?? call;

/** The access of the other kind to the same file, from the same source file. */
export function counterpartOf(access: FileAccess): FileAccess | undefined {
  const { operation, path, identity } = access;
  return fileAccessesIn(startOfRoute(access).frame).find(
    (other) =>
      other.operation.does !== operation.does &&
      (other.identity === identity || (/^[^*?]+$/.test(path.name) && other.path.text === path.text)),
  );
}

/** The names of the functions and classes that an access is made from. */
export const namesAround = ({ operation }: Pick<FileAccess, "operation">): string[] =>
  routeTo(operation.call)
    .flatMap(({ node }) => ancestorsOf(node))
    .flatMap((outer) => (isFunction(outer) || isClass(outer) ? (declaredName(outer) ?? []) : []));
