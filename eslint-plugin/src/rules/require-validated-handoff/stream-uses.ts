import { LISTENS, QUIET_EVENT, QUIET_METHOD } from "../../analysis/heuristics/streams.ts";
import type { SourceFile } from "../../analysis/source.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  calleeName,
  findAll,
  isCall,
  isSameAccess,
  keyName,
  memberName,
  stringOf,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, isReassigned, referencesTo } from "../../analysis/syntax/scope.ts";
import { exportedNamesOf } from "../../analysis/values/exports.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { isCallStep, namesIn } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { rootBinding } from "../../fixes/edit/visible.ts";

/** `reads`: it may take the stream's bytes. `escapes`: the stream goes where it cannot be followed. */
type StreamUse = "reads" | "escapes" | "listener";

/** What else is done with a stream, its aliases and its child process. Empty where `listener` surely is its one reader. */
export function otherUsesOf(stream: Ref, listener: Node): StreamUse[] {
  const { file } = stream.frame;
  const follow = follower(file, listener);
  const fromSource = resolve(stream).flatMap(({ kind, path }): StreamUse[] => {
    const at = path.findLastIndex(isCallStep);
    const source = path[at];
    const isMadeHere = kind === "package" && isCallStep(source) && source.frame.file === file;
    return isMadeHere ? follow(source.node, namesIn(path.slice(at + 1))) : ["escapes"];
  });

  const [path, binding] = [accessPath(stream.node)?.names ?? [], rootBinding(file, stream.node)];
  const isSame = (node: Node): node is Node => node.type === "MemberExpression" && isSameAccess(node, stream.node);
  const mentions =
    binding && path.length === 1
      ? referencesTo(file, binding)
      : findAll(file.ast, isSame).filter((node) => rootBinding(file, node) === binding);
  const uses = [...fromSource, ...mentions.flatMap((node) => follow(node, []))];
  return [
    ...uses.filter((use) => use !== "listener"),
    ...(fromSource.includes("listener") ? [] : ["escapes" as const]),
  ];
}

/** `members` lead from the value of `node` to the stream. */
function follower(file: SourceFile, listener: Node): (node: Node, members: readonly string[]) => StreamUse[] {
  function bind(pattern: Node, members: readonly string[]): StreamUse[] {
    if (pattern.type === "ObjectPattern" && members.length > 0) {
      return pattern.properties.flatMap((entry) => {
        if (entry.type !== "Property" || /^(stdio)?$/.test(keyName(entry) ?? "")) return ["reads"];
        return keyName(entry) === members[0] ? bind(entry.value, members.slice(1)) : [];
      });
    }
    const binding = pattern.type === "Identifier" ? bindingOf(file, pattern) : undefined;
    if (!binding || isReassigned(file, binding)) return ["escapes"];
    const isExported = exportedNamesOf(file, binding).length > 0;
    const uses = referencesTo(file, binding).flatMap((reference) => follow(reference, members));
    return isExported ? [...uses, "escapes"] : uses;
  }

  function access(member: Node, name: string | undefined, members: readonly string[]): StreamUse[] {
    const call = callOn(member);
    if (call === listener) return ["listener", ...follow(call, members)];
    // These give their own object back, and pass it to a `function` as `this`.
    const chained = (): StreamUse[] =>
      !call
        ? ["escapes"]
        : [...follow(call, members), ...(argumentsOf(call).some(usesThis) ? ["escapes" as const] : [])];
    if (members.length > 0) {
      if (name === members[0]) return follow(member, members.slice(1));
      return name === undefined || name === "stdio" ? ["reads"] : LISTENS.test(name) ? chained() : [];
    }
    const isQuiet =
      call && LISTENS.test(calleeName(call) ?? "")
        ? QUIET_EVENT.test(stringOf(argumentsOf(call)[0]) ?? "")
        : QUIET_METHOD.test(name ?? "");
    return isQuiet ? chained() : ["reads"];
  }

  function follow(node: Node, members: readonly string[]): StreamUse[] {
    const value = withWrappers(node);
    const { parent } = value;
    if (parent === listener) return ["listener"];
    switch (parent?.type) {
      case "ExpressionStatement":
      case "IfStatement":
      case "UnaryExpression":
        return [];
      case "LogicalExpression":
        return parent.operator === "&&" && parent.left === value ? [] : follow(parent, members);
      case "VariableDeclarator":
        return bind(parent.id, members);
      case "MemberExpression":
        return access(parent, memberName(parent), members);
      case "ForOfStatement":
        return ["reads"];
      default:
        if (isCall(parent) && waitsForEnd(parent, value)) return [];
        // As in `createInterface({ input: child.stdout })`.
        return isCall(parent) || (parent?.type === "Property" && members.length === 0) ? ["reads"] : ["escapes"];
    }
  }
  return follow;
}

/** `once(child, "close")` */
function waitsForEnd(call: CallNode, emitter: Node): boolean {
  const [first, event] = argumentsOf(call);
  return calleeName(call) === "once" && first === emitter && /^(exit|close|end|spawn)$/.test(stringOf(event) ?? "");
}

const usesThis = (callback: Node): boolean =>
  callback.type === "FunctionExpression" && findAll(callback, (node) => node.type === "ThisExpression").length > 0;
