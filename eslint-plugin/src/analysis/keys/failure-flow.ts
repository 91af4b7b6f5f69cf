import { STOPS_RETRIES } from "../../catalog/repeats.ts";
import { catchAround, catchesFor, statementsOf } from "../syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  closest,
  contains,
  declaredName,
  findAll,
  functionAround,
  isCall,
  isFunction,
  isLoop,
  propertyNamed,
  unwrap,
  variablesIn,
} from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { refTo, sourceOf, type Ref } from "../values/frame.ts";
import { branchTaken, truthOf, type Ending } from "./failure-tests.ts";

/** Where control goes within one function: round a loop or into a call of itself, out by a throw, out with a
 * value that stands for failure, or elsewhere. */
export type Course = Node | "throws" | "fails" | "ends";

function standsForFailure(value: Node): boolean {
  const flag = propertyNamed(value, /^(ok|success)$/)?.value ?? value;
  return flag.type === "Identifier"
    ? flag.name === "undefined"
    : flag.type === "Literal" && (flag.value === false || flag.raw === "null");
}

/** Follows one function from a call that has ended in a given way. */
export class FailureFlow {
  private readonly known = new Map<Node, Course>();
  private readonly limit: Node;

  constructor(
    private readonly start: Ref,
    private readonly ending: Ending,
  ) {
    this.limit = functionAround(start.node) ?? start.frame.file.ast;
  }

  thrownAt(node: Node): Course {
    const [clause] = catchesFor(node, this.limit);
    return clause ? this.run(clause.body) : "throws";
  }

  after(node: Node): Course {
    const { parent } = node;
    if (!parent || node === this.limit || parent === this.limit) return "ends";
    if (isLoop(parent)) return parent;
    if (parent.type === "ReturnStatement" || this.stopsRetries(parent)) return "ends";
    if (parent.type === "IfStatement" && parent.test === node) return this.run(parent);
    const siblings = statementsOf(parent);
    const next = siblings?.[siblings.indexOf(node) + 1];
    return next ? this.run(next) : this.after(parent);
  }

  run(statement: Node): Course {
    let course = this.known.get(statement);
    if (!course) this.known.set(statement, (course = this.step(statement)));
    return course;
  }

  private step(statement: Node): Course {
    switch (statement.type) {
      case "BlockStatement":
        return statement.body[0] ? this.run(statement.body[0]) : this.after(statement);
      case "TryStatement":
        return this.run(statement.block);
      case "IfStatement":
        return this.fork(
          statement.test,
          () => this.run(statement.consequent),
          () => (statement.alternate ? this.run(statement.alternate) : this.after(statement)),
        );
      case "ReturnStatement":
        return statement.argument ? this.give(statement.argument) : "ends";
      case "ThrowStatement":
        return STOPS_RETRIES.test(sourceOf(refTo(statement.argument, this.start)).replace(/\([^]*/, ""))
          ? "ends"
          : this.thrownAt(statement);
      case "ContinueStatement":
        return closest(statement, isLoop, this.limit) ?? "ends";
      case "BreakStatement": {
        const left = closest(statement, (outer) => isLoop(outer) || outer.type === "SwitchStatement", this.limit);
        return left && !statement.label ? this.after(left) : "ends";
      }
      case "SwitchStatement": {
        if (this.ending === 200) return this.after(statement);
        const branch = branchTaken(refTo(statement, this.start), this.ending);
        return branch === "unknown" ? "ends" : branch[0] ? this.run(branch[0]) : this.after(statement);
      }
      default:
        if (statement.parent === this.limit) return this.give(statement);
        if (this.stopsRetries(statement)) return "ends";
        return this.selfCallIn(statement) ?? this.copyIn(statement) ?? this.after(statement);
    }
  }

  private fork(test: Node, ifTrue: () => Course, ifFalse: () => Course): Course {
    const truth = truthOf(refTo(test, this.start), this.ending);
    if (typeof truth === "boolean") return truth ? ifTrue() : ifFalse();
    const courses = [ifTrue(), ifFalse()];
    if (courses[0] === courses[1]) return courses[0] ?? "ends";
    // After a success, the question is whether the code can go round. After a failure, whether it surely does.
    if (truth === "unknown" && this.ending !== 200) return "ends";
    return courses.find((course) => typeof course === "object") ?? (courses.includes("throws") ? "throws" : "fails");
  }

  /** Where control goes when the function gives this value back. */
  private give(value: Node): Course {
    const node = unwrap(value);
    if (node.type === "ConditionalExpression")
      return this.fork(
        node.test,
        () => this.give(node.consequent),
        () => this.give(node.alternate),
      );
    if (isCall(node) && accessPath(calleeOf(node))?.names.join(".") === "Promise.reject") return "throws";
    return this.selfCallIn(node) ?? this.copyIn(node) ?? (standsForFailure(node) ? "fails" : "ends");
  }

  /** `bail(error)`, or setting the flag that the loop tests. */
  private stopsRetries(statement: Node): boolean {
    const node = statement.type === "ExpressionStatement" ? unwrap(statement.expression) : undefined;
    if (isCall(node)) return /^(bail|exit|abort)$/.test(calleeName(node) ?? "");
    if (node?.type !== "AssignmentExpression" || node.left.type !== "Identifier" || node.operator !== "=") return false;
    const [{ name }, loop] = [node.left, closest(statement, isLoop, this.limit)];
    return !!loop && "test" in loop && !!loop.test && variablesIn(loop.test).some((id) => id.name === name);
  }

  /** The same call, written once more in a `catch`, perhaps without its options. */
  private copyIn(statement: Node): Node | undefined {
    const first = this.start.node;
    if (!isCall(first) || !catchAround(statement, this.limit) || contains(statement, first)) return undefined;
    const codeOf = (node: Node): string => sourceOf(refTo(node, this.start)).replace(/\s+/g, "");
    const callee = codeOf(calleeOf(first));
    if (!codeOf(statement).includes(callee)) return undefined;
    const values = argumentsOf(first).map(codeOf);
    const isCopy = (call: CallNode): boolean =>
      codeOf(calleeOf(call)) === callee &&
      argumentsOf(call).length >= Math.min(values.length, 2) &&
      argumentsOf(call).every((value, at) => codeOf(value) === values[at]);
    return findAll(statement, isCall).find(isCopy);
  }

  /** A call of a function that the start lies in. */
  private selfCallIn(statement: Node): Node | undefined {
    const owner = [this.limit, functionAround(this.limit)].find((fn) => fn && isFunction(fn) && declaredName(fn));
    const name = owner && declaredName(owner);
    if (!name || !sourceOf(refTo(statement, this.start)).includes(name)) return undefined;
    const isOwn = (node: Node): node is CallNode =>
      isCall(node) && [name, `this.${name}`].includes(accessPath(calleeOf(node))?.names.join(".") ?? "");
    return findAll(statement, isOwn)[0];
  }
}
