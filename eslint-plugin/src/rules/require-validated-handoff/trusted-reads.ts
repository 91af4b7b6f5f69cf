import { counterpartOf, fileAccessesIn, startOfRoute, type FileAccess } from "../../analysis/handoffs/file-accesses.ts";
import { standsInForDatabase } from "../../analysis/handoffs/stand-in-files.ts";
import { holdsState, isShared, mattersLittle } from "../../analysis/handoffs/state-files.ts";
import { MAY_RUN_PROGRAM } from "../../analysis/heuristics/child-processes.ts";
import { CHECKS_FIELD, CHECKS_VALUE, FORMAT_FIELD } from "../../analysis/heuristics/shape-checks.ts";
import { spellingsOf } from "../../analysis/heuristics/spelling.ts";
import { ACCEPTS_DAMAGE } from "../../analysis/heuristics/state-files.ts";
import { asPattern } from "../../analysis/links/mentions.ts";
import { TEXT, forwardUsesOf, type Use } from "../../analysis/model/forward-uses.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { isInFile, oncePerPlace, showsInOtherFile } from "../../analysis/ownership.ts";
import { lastStopIn } from "../../analysis/results/effects.ts";
import { commentsAt } from "../../analysis/syntax/comments.ts";
import { leaves } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  closest,
  contains,
  declaredName,
  functionAround,
  receiverOf,
  withWrappers,
  type CallNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { refTo, remembered, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { calleesOf } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { RUNS_PROGRAMS } from "../../catalog/streams.ts";
import { chunkReadersIn, parsesAmong, runsAgent } from "./child-output.ts";
import { forgivingCallback, forgivingCatch } from "./forgiving.ts";
import type { TSESTree } from "@typescript-eslint/utils";

/** JSON from another run or process that is used as it is, or taken for empty when it does not parse. */
export interface TrustedRead {
  readonly parse: Ref<CallNode>;
  /** The read of the file, or the start of the child. */
  readonly source: Ref<CallNode>;
  /** Undefined for a child's output. */
  readonly file: FileAccess | undefined;
  readonly isChecked: boolean;
  /** The `catch` that turns a file that does not parse into a fresh start. */
  readonly forgiving: TSESTree.CatchClause | undefined;
  /** A promise's `catch` that does the same. */
  readonly fallback: Node | undefined;
  /** The write that then replaces what could have been rescued. */
  readonly writer: FileAccess | undefined;
  readonly at: Ref;
  /** The file holds settings, the loss is accepted in a comment, or the program only reads what it wrote itself. */
  readonly isDoubtful: boolean;
  /** Whether `recommended` would still ask for a check of its shape, were damage not taken for empty. */
  readonly wantsCheck: boolean;
}

export function trustedReadsIn(frame: Frame): TrustedRead[] {
  const parsesOfFile = (program: Ref): Ref[] => foundIn(program).map(({ parse }) => parse);
  return foundIn({ node: frame.file.ast, frame }).filter(({ parse }) => !showsInOtherFile(frame, parse, parsesOfFile));
}

const foundIn = remembered(({ frame }: Ref): TrustedRead[] => {
  const judge = (parse: Ref<CallNode>, source: Ref<CallNode>, file?: FileAccess, isLine = false): TrustedRead[] => {
    const writer = file && counterpartOf(file);
    const [isChecked, forgiving] = [
      isLookedAt(parse),
      file && isInFile(frame, parse) ? forgivingCatch(parse, file, writer) : undefined,
    ];
    const at = lastStopIn(frame, parse, undefined);
    const fallback = file && isInFile(frame, parse) ? forgivingCallback(parse) : undefined;
    if ((isChecked && !forgiving && !fallback) || !isInFile(frame, at)) return [];
    const isAccepted = (clause: Node): boolean =>
      commentsAt(frame.file, clause).some((comment) => ACCEPTS_DAMAGE.test(comment));
    const emptying = forgiving ?? fallback;
    const isDoubtful =
      !!file &&
      (mattersLittle(file) ||
        standsInForDatabase(file.operation.call) ||
        (emptying ? isAccepted(emptying) : isOwnWriting(file, isLine)));
    const wantsCheck = !isChecked && !(file && emptying && isOwnWriting(file, isLine));
    return [{ parse, source, file, isChecked, forgiving, fallback, writer, at, isDoubtful, wantsCheck }];
  };
  const fromFiles = fileAccessesIn(frame)
    .filter((access) => access.operation.does === "read" && holdsState(access))
    .flatMap((access) => {
      const { call, known } = access.operation;
      if (/json/i.test(known.api.dotted)) return judge(call, call, access);
      return forwardUsesOf(call)
        .filter(isWholeOrLine)
        .flatMap((use) =>
          parsesAmong([use]).flatMap((parse) => judge(parse, call, access, use.members.includes("split"))),
        );
    });
  const fromChildren = [
    ...chunkReadersIn(frame).flatMap(({ child, chunk, stream }) =>
      child && runsAgent(child) ? { child, uses: forwardUsesOf(refTo(chunk, stream), true) } : [],
    ),
    ...finishedChildrenIn(frame).map((child) => ({ child, uses: forwardUsesOf(child) })),
  ].flatMap(({ child, uses }) => parsesAmong(uses).flatMap((parse) => judge(parse, child)));
  // One `catch` around several files is one fault.
  const clauses = new Set<Node>();
  const isFirst = ({ forgiving }: TrustedRead): boolean => !forgiving || clauses.size < clauses.add(forgiving).size;
  const all = [...fromFiles, ...fromChildren].sort((a, b) => Number(a.isDoubtful) - Number(b.isDoubtful));
  return oncePerPlace(all).filter(isFirst);
});

const MAX_FILES_ASKED = 40;

/** Whether the program wrote the file itself, by the same types. What is there to be shared has other writers too. */
function isOwnWriting(access: FileAccess, isLine: boolean): boolean {
  const { name, isFixed } = access.path;
  const hasWriter = counterpartOf(access) !== undefined;
  if (isShared(access.path)) return isLine && hasWriter;
  if (hasWriter || !isFixed) return hasWriter || name.includes(".");
  const { world, file } = startOfRoute(access).frame;
  const words = name.match(/\w+/g) ?? [];
  const others =
    words.length > 0
      ? world.project.filesWith(file.path, { words, patterns: [new RegExp(asPattern(name))] }, MAX_FILES_ASKED)
      : [];
  return others.some((other) => other.path !== file.path && spellingsOf(other).some((text) => text.endsWith(name)));
}

/** A piece that is cut out of a document, such as a value of its front matter, is not the file's JSON. */
const isWholeOrLine = ({ members }: Use): boolean =>
  !members.some((name) => /^(match|exec|substring|indexOf)$/.test(name));

/** The calls that run an agent to its end and give its output. */
function finishedChildrenIn(frame: Frame): Ref<CallNode>[] {
  const { calls, identifiers } = indexOf(frame.file);
  return (identifiers.has("JSON") ? calls : [])
    .filter((call) => MAY_RUN_PROGRAM.test(calleeName(call) ?? "") && argumentsOf(call).length > 0)
    .map((node) => ({ node, frame }))
    .filter((call) => calleesOf(call).some((one) => one.kind === "package" && RUNS_PROGRAMS.test(one.name)))
    .filter((call) => runsAgent(call, false));
}

/** Whether anything tests the parsed value's shape, or nothing relies on it. */
function isLookedAt(parse: Ref<CallNode>): boolean {
  const own = forwardUsesOf(parse);
  const uses = [...own, ...own.filter(({ kind }) => kind === "return").flatMap(({ ref }) => usesByCallers(ref))];
  const relies = ({ kind, ref, members }: Use): boolean =>
    kind === "member"
      ? members.length > 1 && !members.includes(TEXT) && !(ref.node.type === "MemberExpression" && ref.node.optional)
      : kind !== "test" && !members.includes(TEXT) && !(kind === "argument" && onlyShows(callTaking(ref.node)));
  const isAskedFor = (use: Use): boolean => own.some((test) => guards(test, use));
  return isTypedUnknown(parse.node) || uses.filter(relies).every(isAskedFor) || uses.some(checksShape);
}

/** `if (data.result) use(data.result)` */
function guards({ kind, ref: { node }, members }: Use, use: Use): boolean {
  const isTest = kind === "test" && members.length === 1 && members[0] === use.members[0];
  return isTest && node.parent?.type === "IfStatement" && contains(node.parent.consequent, use.ref.node);
}

const onlyShows = (call: CallNode | undefined): boolean =>
  call !== undefined && (onlyLogs(call) || (calleeName(call) === "json" && receiverOf(call) !== undefined));

const MAX_CALLERS = 4;

function usesByCallers(returned: Ref): Use[] {
  const name = declaredName(functionAround(returned.node) ?? returned.node);
  const calls = indexOf(returned.frame.file).calls.filter((call) => name !== undefined && calleeName(call) === name);
  // A test far from the read is about one field's meaning, not about the file's shape.
  return calls
    .slice(0, MAX_CALLERS)
    .flatMap((call) => forwardUsesOf(refTo(call, returned)))
    .filter(({ members }) => members.length === 0);
}

/** With `unknown`, the compiler asks for the checks. */
function isTypedUnknown(parse: Node): boolean {
  const outer = withWrappers(parse);
  const { parent } = outer;
  const isResult = parent?.type === "ReturnStatement" || parent?.type === "ArrowFunctionExpression";
  const type =
    outer.type === "TSAsExpression"
      ? outer.typeAnnotation
      : parent?.type === "VariableDeclarator"
        ? annotationOf(parent.id)
        : isResult
          ? functionAround(parse)?.returnType?.typeAnnotation
          : undefined;
  const awaited = type?.type === "TSTypeReference" ? type.typeArguments?.params[0] : undefined;
  const isPromise =
    type?.type === "TSTypeReference" && type.typeName.type === "Identifier" && type.typeName.name === "Promise";
  const stated = isPromise ? awaited : type;
  return (stated?.type === "TSUnionType" ? stated.types : [stated]).some((one) => one?.type === "TSUnknownKeyword");
}

function checksShape({ kind, ref, members }: Use): boolean {
  const { parent } = ref.node;
  const isTypeTest = parent?.type === "UnaryExpression" && parent.operator === "typeof";
  if (members.length > (isTypeTest || kind === "argument" ? 3 : 2) || members.includes(TEXT)) return false;
  const outerCall = kind === "argument" ? callTaking(ref.node) : undefined;
  if (outerCall && calleeName(outerCall) === "test") return members.length > 0;
  if (outerCall)
    return (
      CHECKS_VALUE.test(calleeName(outerCall) ?? "") &&
      (members.length === 0 || CHECKS_FIELD.test(calleeName(outerCall) ?? ""))
    );
  if (kind !== "test" || !parent) return false;
  if (isTypeTest) return true;
  if (parent.type === "BinaryExpression" && /^(in|instanceof)$/.test(parent.operator)) return true;
  if (members.length !== 1 || members[0] === "length") return false;
  if (FORMAT_FIELD.test(members[0] ?? "")) return true;
  // `if (!data.id) return` and `if (data.id && data.text)` ask for the fields that must be there.
  const statement = closest(ref.node, (outer) => outer.type.endsWith("Statement"));
  const isRefused =
    parent.type === "UnaryExpression" && statement?.type === "IfStatement" && leaves(statement.consequent, true);
  return (
    isRefused ||
    (parent.type === "LogicalExpression" &&
      statement?.type === "IfStatement" &&
      parent.parent.type === "LogicalExpression") ||
    (parent.type === "IfStatement" && ref.node.type === "LogicalExpression")
  );
}
