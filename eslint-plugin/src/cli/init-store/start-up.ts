// What loading a file does.
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { conditionsOn } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { awaitsIn, calleeName, findAll, functionAround, isCall } from "../../analysis/syntax/nodes.ts";
import { isFunction, isLoop, unwrap, type Body, type CallNode, type Node } from "../../analysis/syntax/nodes.ts";
import { exportsOf } from "../../analysis/values/exports.ts";
import { derivesFrom } from "../../analysis/values/flow.ts";
import { fileFrame, perFile, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import type { Origin } from "../../analysis/values/origin.ts";
import { calleesOf } from "../../analysis/values/resolve.ts";
import { topLevelCallsIn } from "./survey.ts";

/** What a module may do to its clients, its settings and its exports, and still be harmless to import. */
const SETS_UP = /^(on|once|config|connect|catch|setTypeParser|freeze|defineProperty|log|info|warn|error|debug)$/;
const STARTS_WORK = /^(listen|serve\w*|start\w*|run|main|work|consume|subscribe|setInterval|migrate|Worker)$/;

/** Whether a file only makes things for others, so that importing it starts no work. */
export const isQuiet = perFile((frame) => {
  const { ast } = frame.file;
  const { named, whole } = exportsOf(frame.file);
  const isForItsEffect = (call: Node): boolean => {
    const { parent } =
      call.parent?.type === "AwaitExpression" || call.parent?.type === "UnaryExpression" ? call.parent : call;
    return parent?.type === "ExpressionStatement";
  };
  const doesWork = (call: CallNode): boolean =>
    STARTS_WORK.test(calleeName(call) ?? "") || (isForItsEffect(call) && !SETS_UP.test(calleeName(call) ?? ""));
  const waitsForWork = ({ argument }: { argument: Node }): boolean => {
    const value = unwrap(argument);
    return !functionAround(argument) && !(isCall(value) && SETS_UP.test(calleeName(value) ?? ""));
  };
  return (
    named.size + whole.length > 0 &&
    !ast.body.some(isLoop) &&
    !topLevelCallsIn(frame).some(doesWork) &&
    !awaitsIn(ast).some(waitsForWork)
  );
});

/** The functions that loading a file is sure to call, and those that they call. */
const functionsStartedBy = perFile((frame) => {
  const started = new Map<Body, Frame>([[frame.file.ast, frame]]);
  for (const [body, owner] of started) {
    for (const call of indexOf(owner.file).bodies.get(body)?.calls ?? []) {
      if (isOptional({ node: call, frame: owner })) continue;
      for (const origin of calleesOf(refTo(call, { frame: owner }))) {
        if (origin.kind !== "expression" || origin.path.length > 0) continue;
        const {
          node,
          frame: { world, file },
        } = origin.ref;
        const constructor =
          node.type === "ClassDeclaration" || node.type === "ClassExpression"
            ? node.body.body.find((member) => member.type === "MethodDefinition" && member.kind === "constructor")
            : undefined;
        const fn = constructor?.type === "MethodDefinition" ? constructor.value : node;
        if (isFunction(fn)) started.set(fn, fileFrame(world, file));
      }
    }
  }
  return new Set(started.keys());
});

/** Whether a program runs this code as it starts, and so before its first tool or job. */
export function runsAtStart({ node, frame }: Ref, program: ReadonlySet<Frame>): boolean {
  const fn = functionAround(node);
  if (!fn) return program.has(frame);
  return (
    program.has(frame) && !isOptional({ node, frame }) && [...program].some((file) => functionsStartedBy(file).has(fn))
  );
}

/** Whether the environment decides if this code runs, and the program goes on without it. */
function isOptional({ node, frame }: Ref): boolean {
  return conditionsOn(node, functionAround(node) ?? frame.file.ast).some(({ test, encloses }) => {
    const isRequirement = !encloses && test.parent !== undefined && findAll(test.parent, isFatal).length > 0;
    return !isRequirement && readsEnvironment({ node: test, frame });
  });
}

const MAX_CALLERS_UP = 3;

/** The same, also where it is its callers that the environment decides. */
export function isOnlyInSomeRuns(call: Ref, depth = 0): boolean {
  if (isOptional(call)) return true;
  const fn = functionAround(call.node);
  const sites = fn && depth < MAX_CALLERS_UP ? callSitesOf(refTo(fn, call)) : [];
  return sites.length > 0 && sites.every((site) => isOnlyInSomeRuns(site, depth + 1));
}

const isFatal = (node: Node): node is Node =>
  node.type === "ThrowStatement" || (isCall(node) && calleeName(node) === "exit");

const isSetting = ({ kind, path }: Origin): boolean => kind === "global" && path[0] === "env" && path[1] !== "NODE_ENV";

/** A client that is kept for reuse is made from the environment too, but is no setting. */
const readsEnvironment = (test: Ref): boolean => derivesFrom(test, isSetting, {}, ({ kind }) => kind !== "package");
