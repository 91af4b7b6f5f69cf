import { pathOf } from "../../analysis/handoffs/paths.ts";
import { writtenTypeOf } from "../../fixes/edit/visible.ts";
import type { TornWrite } from "./torn-writes.ts";
import { isSynchronous } from "../../analysis/operations/operation.ts";
import { isAwaited, isDiscarded, statementAround } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { argumentsOf, calleeName, calleeOf, endOf, keyName, startOf, stringOf } from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { originalNames } from "../../analysis/syntax/scope.ts";
import { fileFrame, refTo, type Ref } from "../../analysis/values/frame.ts";
import { isCallStep, namesIn } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { identityOf } from "../../analysis/values/text.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { statementsAfter } from "../../fixes/edit/statements.ts";
import { endOfQuietLine } from "../../fixes/edit/style.ts";
import { unsafeBecause, type Repair } from "../../fixes/fix.ts";

export function writeAtomically({ write, target, rename }: TornWrite): Repair {
  return attempt(write.call.frame, (rewrite) => {
    const { node: call } = write.call;
    const [path, data, options, callback] = argumentsOf(call);
    need(path && data && !callback && !write.known.spec.makesFolder, "writeOptions");
    need(isPath(refTo(path, write.call)), "notAPath");
    need(rename ?? !isHeld(refTo(path, write.call), target.identity), "fileHeld");
    const name = isSynchronous(write) ? "writeFileAtomicSync" : "writeFileAtomic";
    const callee = calleeOf(call);
    const opening = rewrite.file.text.indexOf("(", endOf(callee));
    rewrite.replaceRange(startOf(call), opening, rewrite.imported(name, call, `${RUNTIME_PACKAGE}/file`));
    rewrite.drop(callee);
    if (/Json|JSON/.test(write.known.api.dotted)) serialise(rewrite, data, options);
    else {
      need(isTextOrBytes(refTo(data, write.call)), "notText");
      need(!options || keepsMeaning(refTo(options, write.call)), "writeOptions");
    }
    if (rename) {
      // A rename puts the temporary file's mode in place, where the runtime keeps the old file's.
      need(!options || !/\bmode\b/.test(rewrite.source(options)), "writeOptions");
      // `move` also makes the folder, and a temporary file in another folder is kept from the readers of this one.
      const folderOf = (text: string): string => text.replace(/[^/]*$/, "");
      need(/rename/.test(rename.known.api.dotted) && rename.call.frame === write.call.frame, "ownRename");
      need(folderOf(pathOf(refTo(path, write.call)).text) === folderOf(target.path.text), "ownRename");
      dropRename(rewrite, call, path, rename.call.node);
    }
    return {
      title: "Replace the file in one step",
      ...unsafeBecause(
        rename
          ? "The temporary file gets another name, and the file now keeps its old mode and owner."
          : "The file is now replaced by a rename, which a watcher of the file or a process that holds it open does not follow.",
        "A reader of the whole folder may see a `.surefoot-*.tmp` file.",
      ),
    };
  });
}

/** Whether the source file watches the path, or may have it open. A watcher whose path is not known may be on it. */
function isHeld(path: Ref, identity: string): boolean {
  const frame = fileFrame(path.frame.world, path.frame.file);
  const own = pathOf(path);
  return indexOf(frame.file).calls.some((call) => {
    const name = originalNames(frame.file, calleeOf(call)).at(-1) ?? calleeName(call) ?? "";
    const [node] = argumentsOf(call);
    if (!node || !/^(watch(File)?|open(Sync)?|createWriteStream)$/.test(name)) return false;
    const other = pathOf({ node, frame });
    if (identityOf({ node, frame }) === identity || (other.text === own.text && /\w/.test(own.name))) return true;
    return name.startsWith("watch") && !(/^[^*?]+\.\w+$/.test(other.name) && other.name !== own.name);
  });
}

/** A helper's other callers may pass whatever its written type allows. */
const hasTypeAmong = (value: Ref, names: RegExp): boolean =>
  writtenTypeOf(value)
    ?.split("|")
    .every((name) => names.test(name.trim())) ?? true;

/** `writeFile` also takes a descriptor or a handle. */
const isPath = (path: Ref): boolean =>
  hasTypeAmong(path, /^(string|URL|null|undefined)$/) &&
  resolve(path).every((origin) => !namesIn(origin.path).some((name) => /^(open(Sync)?|fd)$/.test(name)));

/** `writeFile` also takes a list, a stream or a generator. */
const isTextOrBytes = (data: Ref): boolean =>
  hasTypeAmong(data, /^(string|Buffer|Uint8Array)$/) &&
  resolve(data).every((origin) => {
    if (isCallStep(origin.path.at(-1))) {
      const isBuffer = origin.kind === "global" && origin.name === "Buffer";
      return isBuffer || /^(stringify|join|trim\w*|toString|encode)$/.test(namesIn(origin.path).at(-1) ?? "");
    }
    const isText =
      origin.kind === "expression" && /^(Literal|TemplateLiteral|BinaryExpression)$/.test(origin.ref.node.type);
    return isText && origin.path.length === 0;
  });

/** The runtime takes an encoding, and a mode that is a number. */
function keepsMeaning(options: Ref): boolean {
  const { node } = options;
  if (node.type !== "ObjectExpression") return stringOf(node) !== undefined;
  return node.properties.every((entry) => {
    if (entry.type !== "Property") return false;
    const value = soleExpression(refTo(entry.value, options))?.node;
    const isNumber = value?.type === "Literal" && typeof value.value === "number";
    return keyName(entry) === "encoding" || (keyName(entry) === "mode" && isNumber);
  });
}

/** What fs-extra's `writeJson` does: the text ends with a line break. */
function serialise(rewrite: Rewrite, data: Node, options: Node | undefined): void {
  const [spaces, ...others] = options?.type === "ObjectExpression" ? options.properties : [];
  need(
    !options || (spaces?.type === "Property" && keyName(spaces) === "spaces" && others.length === 0),
    "writeOptions",
  );
  rewrite.insert(startOf(data), "JSON.stringify(");
  const indent = spaces?.type === "Property" ? `, null, ${rewrite.source(spaces.value)}` : "";
  rewrite.replaceRange(endOf(data), endOf(options ?? data), `${indent}) + ${rewrite.string("\n")}`);
}

function dropRename(rewrite: Rewrite, write: Node, temporary: Node, rename: CallNode): void {
  const [first, second] = [statementAround(write), statementAround(rename)];
  const [, target, ...others] = argumentsOf(rename);
  need(statementsAfter(write)[0] === second && target && others.length === 0, "ownRename");
  need(
    isDiscarded(write) &&
      isDiscarded(rename) &&
      second.type === "ExpressionStatement" &&
      isAwaited(write) === isAwaited(rename),
    "ownRename",
  );
  rewrite.replace(temporary, rewrite.source(target));
  rewrite.replaceRange(endOfQuietLine(rewrite.file.text, endOf(first)) ?? endOf(first), endOf(second), "");
  rewrite.drop(temporary);
  rewrite.drop(second);
}
