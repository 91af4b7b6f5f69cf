import { wordsIn } from "../../catalog/conventions.ts";
import { AGENT_PROCESS, OWN_SCRIPT, PLAIN_FIELD, SETTLED_TOOL } from "../../catalog/handoff-words.ts";
import { TEXT, forwardUsesOf, type Use } from "../../analysis/model/forward-uses.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  calleeOf,
  declaredName,
  isFunction,
  memberOn,
  receiverOf,
  stringOf,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Identifier, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo } from "../../analysis/syntax/scope.ts";
import { refTo, remembered, sourceOf, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, namesIn, type Origin } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { isOneOff } from "../../analysis/handoffs/state-files.ts";

/** Code that takes a stream's bytes as they come. */
interface ChunkReader {
  readonly stream: Ref;
  readonly chunk: Identifier;
  /** The call of `on`, or the `for await` loop. */
  readonly listener: Node;
  /** The call that started the child, if the stream is a child's output. */
  readonly child: Ref<CallNode> | undefined;
  readonly isDecoded: boolean;
}

/** The calls of `JSON.parse` that a value ends up in. */
export function parsesAmong(uses: readonly Use[]): Ref<CallNode>[] {
  const isParser = (node: Node | undefined): boolean => !!node && accessPath(node)?.names.join(".") === "JSON.parse";
  return uses.flatMap(({ kind, ref }) => {
    const call = kind === "argument" ? callTaking(ref.node) : kind === "lost" ? callOn(ref.node) : undefined;
    // The second is `.then(JSON.parse)`.
    return call && isParser(kind === "argument" ? calleeOf(call) : argumentsOf(call)[0]) ? refTo(call, ref) : [];
  });
}

export const chunkReadersIn = (frame: Frame): ChunkReader[] => readersOf({ node: frame.file.ast, frame });

const readersOf = remembered(({ frame }: Ref): ChunkReader[] => {
  const text = codeOf(frame.file);
  if (!/\.on\(\s*["'`]data|for await/.test(text) || !/stdout|stdin|createReadStream|\bnet\b/.test(text)) return [];
  if (isOneOff(frame.file.path)) return [];
  const { calls, scopes } = indexOf(frame.file);
  const listeners = calls.flatMap((call) => {
    const [event, callback] = argumentsOf(call);
    const isListener = calleeName(call) === "on" && stringOf(event) === "data" && isFunction(callback);
    return isListener
      ? { listener: call as Node, stream: receiverOf(call), chunk: callback.params[0] as Node | undefined }
      : [];
  });
  const loops = [...scopes.keys()].flatMap((loop) =>
    loop.type === "ForOfStatement" && loop.await && loop.left.type === "VariableDeclaration"
      ? { listener: loop, stream: loop.right, chunk: loop.left.declarations[0].id }
      : [],
  );
  return [...listeners, ...loops].flatMap(({ listener, stream: node, chunk }): ChunkReader[] => {
    if (!node || chunk?.type !== "Identifier") return [];
    const stream = { node, frame };
    const origin = resolve(stream, [], { byType: true }).find(givesBytes);
    if (!origin) return [];
    const [source] = callsIn(origin.path);
    const name = accessPath(node)?.names.at(-1);
    const isDecoded =
      calls.some(
        (call) => calleeName(call) === "setEncoding" && accessPath(receiverOf(call) ?? call)?.names.at(-1) === name,
      ) ||
      (source !== undefined && /encoding|utf-?8/i.test(sourceOf(source)));
    return [
      { stream, chunk, listener, child: namesIn(origin.path).includes("stdout") ? source : undefined, isDecoded },
    ];
  });
});

function givesBytes(origin: Origin): boolean {
  const last = namesIn(origin.path).at(-1) ?? "";
  if (origin.kind !== "package" && origin.kind !== "global") return false;
  if (origin.name === "process") return last === "stdin";
  if (origin.name === "fs") return last === "createReadStream";
  if (origin.name === "net")
    return /^(connect|createConnection)$/.test(last) || namesIn(origin.path).includes("Socket");
  return (
    /^(child_process|cross-spawn)$/.test(origin.name) &&
    last === "stdout" &&
    !/^exec/.test(namesIn(origin.path)[0] ?? "")
  );
}

/** Whether the command, or the function that runs it, speaks of an agent or a worker. */
export function runsAgent(child: Ref<CallNode>, byFunction = true): boolean {
  const names = byFunction ? [...ancestorsOf(child.node)].filter(isFunction).map(declaredName) : [];
  const command = argumentsOf(child.node)
    .slice(0, 2)
    .map((node) => sourceOf(refTo(node, child)));
  return (
    !SETTLED_TOOL.test((command.join(" ").match(/[\w-]+/g) ?? []).join(" ")) &&
    !names.some((name) => /usage|version|install/i.test(name ?? "")) &&
    (AGENT_PROCESS.test(wordsIn([...names, ...command].join(" ")).join(" ")) ||
      (OWN_SCRIPT.test(command.join(" ")) && !isOneOff(child.frame.file.path)))
  );
}

/** Text that is decoded one chunk at a time, which spoils a character whose bytes arrive in two. */
export interface SplitText extends ChunkReader {
  /** The expression that turns a chunk into text. */
  readonly at: Ref;
  readonly parse: Ref | undefined;
}

export function splitTextsIn(frame: Frame): SplitText[] {
  return chunkReadersIn(frame).flatMap((reader): SplitText[] => {
    const binding = reader.isDecoded ? undefined : bindingOf(frame.file, reader.chunk);
    for (const node of (binding ? referencesTo(frame.file, binding) : []).flatMap(
      (one) => decodingOf(one) ?? forgetfulDecoding(one) ?? [],
    )) {
      const at = { node, frame };
      const uses = forwardUsesOf(node.type === "AssignmentExpression" ? refTo(node.right, at) : at);
      const parse = parsesAmong(uses).find(mayHoldText);
      // Output that is only shown or searched comes to no harm that matters.
      const isKept = uses.some(({ members }) => members.includes(TEXT)) && uses.some(isHandedOn);
      if (parse ?? (reader.child && runsAgent(reader.child) && isKept)) return [{ ...reader, at, parse }];
    }
    return [];
  });
}

/** A line that only gives a port or a status holds nothing but ASCII. */
function mayHoldText(parse: Ref): boolean {
  const fields = forwardUsesOf(parse).flatMap(({ kind, members: [field] }) => field ?? (kind === "test" ? [] : ""));
  return fields.length === 0 || !fields.every((field) => PLAIN_FIELD.test(field));
}

/** A `TextDecoder` keeps half a character for the next chunk only when it is told to. */
function forgetfulDecoding(chunk: Node): Node | undefined {
  const call = callTaking(chunk);
  const isDecoder = call && /decoder/i.test(accessPath(receiverOf(call) ?? call)?.names.at(-1) ?? "");
  return isDecoder && calleeName(call) === "decode" && argumentsOf(call).length === 1 ? call : undefined;
}

function isHandedOn({ kind, ref }: Use): boolean {
  const outerCall = kind === "argument" ? callTaking(ref.node) : undefined;
  return kind === "return" || (outerCall !== undefined && calleeName(outerCall) === "resolve");
}

/** The expression that decodes a chunk as UTF-8 at this mention of it. */
export function decodingOf(chunk: Node): Node | undefined {
  const { parent } = chunk;
  const member = memberOn(chunk);
  const call = member ? callOn(member) : callTaking(chunk);
  if (member) {
    const [encoding] = call ? argumentsOf(call) : [];
    return call && calleeName(call) === "toString" && (!encoding || /^utf-?8$/i.test(stringOf(encoding) ?? ""))
      ? call
      : undefined;
  }
  if (call) return calleeName(call) === "String" ? call : undefined;
  const isJoined =
    parent?.type === "TemplateLiteral" ||
    (parent?.type === "BinaryExpression" && parent.operator === "+") ||
    (parent?.type === "AssignmentExpression" && parent.operator === "+=");
  return isJoined ? parent : undefined;
}
