import { isOneOff } from "../../analysis/handoffs/file-accesses.ts";
import {
  AGENT_PROCESS,
  OWN_SCRIPT,
  PLAIN_FIELD,
  PROBES_PROGRAM,
  SETTLED_TOOL,
  TEXT_DECODER,
} from "../../analysis/heuristics/child-processes.ts";
import { wordsOf } from "../../analysis/heuristics/spelling.ts";
import { TEXT, forwardUsesOf, type Use } from "../../analysis/model/forward-uses.ts";
import { dottedNames, namesOf } from "../../analysis/operations/api.ts";
import { oncePerPlace } from "../../analysis/ownership.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  calleeOf,
  closest,
  declaredName,
  isCall,
  isFunction,
  isLoop,
  keyName,
  memberName,
  memberOn,
  receiverOf,
  spellingsIn,
  spells,
  stringOf,
  withWrappers,
  type CallNode,
  type Identifier,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo, variableHolding } from "../../analysis/syntax/scope.ts";
import { perFile, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, namesIn, type Origin } from "../../analysis/values/origin.ts";
import { calleesOf, constantString, resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { BYTE_STREAMS, HTTP_MODULE, MAKES_REQUEST } from "../../catalog/streams.ts";

/** Code that takes a stream's bytes as they come. */
interface ChunkReader {
  readonly stream: Ref;
  readonly chunk: Identifier;
  /** The call of `on` or of `read`, or the `for await` loop. */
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

export const chunkReadersIn = perFile((frame): ChunkReader[] => {
  const { calls, scopes } = indexOf(frame.file);
  const loops = [...scopes.keys()].flatMap((loop) =>
    loop.type === "ForOfStatement" && loop.await && loop.left.type === "VariableDeclaration"
      ? { listener: loop, stream: loop.right, chunk: loop.left.declarations[0].id }
      : [],
  );
  const all = isOneOff(frame.file.path) ? [] : [...calls.flatMap((call) => takerOfChunks(frame, call) ?? []), ...loops];
  return all.flatMap(({ listener, stream: node, chunk }): ChunkReader[] => {
    if (!node || chunk?.type !== "Identifier") return [];
    const stream = { node, frame };
    const origin = resolve(stream, [], { byType: true }).find(givesBytes);
    if (!origin && !isTakenAsBytes(refTo(chunk, stream)) && !giverOf(stream)) return [];
    const [source] = callsIn(origin?.path ?? []);
    const name = accessPath(node)?.names.at(-1);
    const setsEncoding = ({ members }: Use): boolean => members.join().endsWith(`${name},setEncoding`);
    const isDecoded =
      calls.some(
        (call) => calleeName(call) === "setEncoding" && accessPath(receiverOf(call) ?? call)?.names.at(-1) === name,
      ) ||
      (source !== undefined &&
        (spells(source.node, /^(encoding|utf-?8)$/i) || forwardUsesOf(source).some(setsEncoding)));
    const child = origin && namesIn(origin.path).includes("stdout") ? source : undefined;
    return [{ stream, chunk, listener, child, isDecoded }];
  });
});

/** `stream.on("data", (chunk) => …)`, or `const { value: chunk } = await reader.read()` in a loop. */
function takerOfChunks(frame: Frame, listener: CallNode): { listener: Node; stream?: Node; chunk?: Node } | undefined {
  const [[event, callback], name, stream] = [argumentsOf(listener), calleeName(listener), receiverOf(listener)];
  if (name === "on" && event && callback && constantString({ node: event, frame }) === "data") {
    const fn = soleExpression({ node: callback, frame });
    return isFunction(fn?.node) && fn.frame === frame ? { listener, stream, chunk: fn.node.params[0] } : undefined;
  }
  const holder = name === "read" && !event && closest(listener, isLoop) ? withWrappers(listener).parent : undefined;
  // In `const next = await reader.read()`, the chunk is a member.
  const whole = holder && variableHolding(frame.file, listener);
  if (whole) return { listener, stream, chunk: whole.id };
  const parts = holder?.type === "VariableDeclarator" && holder.id.type === "ObjectPattern" ? holder.id.properties : [];
  const part = parts.find((one) => one.type === "Property" && keyName(one) === "value");
  return part && { listener, stream, chunk: part.value };
}

function givesBytes(origin: Origin): boolean {
  if (origin.kind !== "package" && origin.kind !== "global") return false;
  return BYTE_STREAMS.get(origin.name)?.test(dottedNames(namesIn(origin.path))) ?? false;
}

/** The code itself says that a chunk is bytes: by its type, or by giving it to a `TextDecoder`. */
function isTakenAsBytes({ node, frame }: Ref<Identifier>): boolean {
  const type = annotationOf(node);
  return (
    (type?.type === "TSTypeReference" && spells(type.typeName, /^(Buffer|Uint8Array)$/)) ||
    usesOfChunk({ node, frame }).some((use) => forgetfulDecoding({ node: use, frame }))
  );
}

/** The mentions of a chunk, or of the `value` of what a reader gave. */
function usesOfChunk({ node, frame: { file } }: Ref<Identifier>): Node[] {
  const binding = bindingOf(file, node);
  return (binding ? referencesTo(file, binding) : []).map((use) => {
    const member = memberOn(use);
    return member && memberName(member) === "value" ? member : use;
  });
}

/** For the `req` of `createServer((req) => …)` and the `res` of `https.get(url, (res) => …)`, that function's name. */
function giverOf(stream: Ref): string | undefined {
  return resolve(stream).flatMap((origin) => {
    const call =
      origin.kind === "parameter" && origin.index === 0 && origin.path.length === 0 && callTaking(origin.fn.node);
    const isHttp = (one: Origin): boolean => one.kind === "package" && HTTP_MODULE.test(one.name);
    return call && calleesOf(refTo(call, origin.fn)).some(isHttp) ? (calleeName(call) ?? []) : [];
  })[0];
}

const commandOf = ({ node }: Ref<CallNode>): string => wordsOf(argumentsOf(node).slice(0, 2).flatMap(spellingsIn));

const functionsAround = ({ node }: Ref): string => wordsOf(ancestorsOf(node).filter(isFunction).map(declaredName));

/** Whether the command, or the function that runs it, speaks of an agent or a worker. */
export function runsAgent(child: Ref<CallNode>, byFunction = true): boolean {
  const [command, names] = [commandOf(child), byFunction ? functionsAround(child) : ""];
  return (
    !SETTLED_TOOL.test(command) &&
    !PROBES_PROGRAM.test(names) &&
    (AGENT_PROCESS.test(`${names} ${command}`) || (OWN_SCRIPT.test(command) && !isOneOff(child.frame.file.path)))
  );
}

/** A runner of whatever program it is given has to expect any text. */
const runsAnyProgram = (child: Ref<CallNode>): boolean =>
  !PROBES_PROGRAM.test(functionsAround(child)) &&
  argumentsOf(child.node)
    .slice(0, 1)
    .some((node) => resolve(refTo(node, child)).some(({ kind }) => kind === "parameter"));

/** Text that is decoded one chunk at a time, which spoils a character whose bytes arrive in two. */
export interface SplitText extends ChunkReader {
  /** The expression that turns a chunk into text. */
  readonly at: Ref;
  readonly parse: Ref | undefined;
  /** Each chunk is cut into lines by itself, so the line with the split character is lost whole. */
  readonly isCutAlone: boolean;
  /** It is only handed on and is no answer of an agent or a model, or it is the answer to a plain request. */
  readonly isDoubtful: boolean;
}

export function splitTextsIn(frame: Frame): SplitText[] {
  const found = chunkReadersIn(frame).flatMap((reader): SplitText[] => {
    for (const node of (reader.isDecoded ? [] : usesOfChunk(refTo(reader.chunk, reader.stream))).flatMap(
      (one) => decodingOf(one) ?? forgetfulDecoding({ node: one, frame }) ?? [],
    )) {
      const at = { node, frame };
      const uses = forwardUsesOf(node.type === "AssignmentExpression" ? refTo(node.right, at) : at);
      const parse = parsesAmong(uses).find(mayHoldText);
      // Output that is only shown or searched comes to no harm that matters.
      const isKept = uses.some(({ members }) => members.includes(TEXT)) && uses.some(isHandedOn);
      const { child } = reader;
      const isAnswer = child
        ? runsAgent(child) || runsAnyProgram(child)
        : isCall(node) && calleeName(node) === "decode";
      const isCutAlone =
        uses.some(({ members }) => members[0] === "split") && uses.every(({ members }) => members[0] !== TEXT);
      const isDoubtful = parse ? MAKES_REQUEST.test(giverOf(reader.stream) ?? "") : !isAnswer;
      if (parse ?? isKept) return [{ ...reader, at, parse, isCutAlone, isDoubtful }];
    }
    return [];
  });
  // A loop may read before its first turn, and again after each.
  return oncePerPlace(found);
}

/** A line that only gives a port or a status holds nothing but ASCII. */
function mayHoldText(parse: Ref): boolean {
  const fields = forwardUsesOf(parse).flatMap(({ kind, members: [field] }) => field ?? (kind === "test" ? [] : ""));
  return fields.length === 0 || !fields.every((field) => PLAIN_FIELD.test(field));
}

/** A `TextDecoder` keeps half a character for the next chunk only when it is told to. */
function forgetfulDecoding(chunk: Ref): Node | undefined {
  const call = callTaking(chunk.node);
  if (!call || calleeName(call) !== "decode" || argumentsOf(call).length !== 1) return undefined;
  const isDecoder = (origin: Origin): boolean =>
    namesOf(origin).includes("TextDecoder") || (origin.kind !== "expression" && spells(calleeOf(call), TEXT_DECODER));
  return calleesOf(refTo(call, chunk)).some(isDecoder) ? call : undefined;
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
