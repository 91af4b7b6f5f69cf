import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve as resolvePath } from "node:path";
import { argumentsOf, stringOf } from "../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../analysis/values/frame.ts";
import { callsIn, namesIn, type Origin } from "../analysis/values/origin.ts";
import { resolve } from "../analysis/values/resolve.ts";
import { sourcesOf, valueOf } from "./init-store/settings.ts";
import { packageOf } from "./init-store/survey.ts";

const MAX_DEPTH = 8;

/** The path that an expression comes to. The program is taken to start in its package's folder. */
export function folderAt(ref: Ref): string | undefined {
  const path = pathAt(ref, 0);
  return path && resolvePath(packageOf(ref.frame), path);
}

function pathAt(ref: Ref, depth: number): string | undefined {
  if (depth > MAX_DEPTH) return undefined;
  for (const origin of resolve(ref)) {
    const isVariable = origin.kind === "global" && origin.path[0] === "env";
    const path = isVariable ? process.env[namesIn(origin.path)[1] ?? ""] : pathOf(origin, depth);
    // Only a variable that is not set gives way to the next choice.
    if (path || !isVariable) return path;
  }
  return undefined;
}

function pathOf(origin: Origin, depth: number): string | undefined {
  const file = origin.trail?.ref.frame.file.path ?? "";
  const member = namesIn(origin.path).at(-1);
  if (origin.kind === "expression") {
    const { node } = origin.ref;
    if (node.type === "MetaProperty") return member === "dirname" ? dirname(file) : file;
    return origin.path.length === 0 ? (stringOf(node) ?? valueOf(sourcesOf(origin.ref))) : undefined;
  }
  if (origin.kind !== "global" && origin.kind !== "package") return undefined;
  const [call] = callsIn(origin.path);
  const given = call ? argumentsOf(call.node).map((node) => pathAt(refTo(node, call), depth + 1)) : [];
  const parts = given.filter((part) => part !== undefined);
  if (parts.length < given.length) return undefined;
  const [first = "", second] = parts;
  switch (origin.kind === "global" && member !== "cwd" ? origin.name : `${origin.name}.${member}`) {
    case "__dirname":
      return dirname(file);
    case "URL":
      return second && resolvePath(dirname(second), first);
    case "url.fileURLToPath":
      return first;
    case "path.dirname":
      return dirname(first);
    case "path.join":
      return join(...parts);
    case "path.resolve":
      return call && resolvePath(packageOf(call.frame), ...parts);
    case "process.cwd":
      return ".";
    case "os.homedir":
      return homedir();
    case "os.tmpdir":
      return tmpdir();
    default:
      return undefined;
  }
}
