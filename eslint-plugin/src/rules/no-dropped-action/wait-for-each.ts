import { inputPathOf, type Handler } from "../../analysis/handlers/handler.ts";
import { schemaField } from "../../analysis/handlers/schema.ts";
import { GIVES_ARRAY } from "../../analysis/heuristics/pure-calls.ts";
import { isAwaited } from "../../analysis/syntax/control.ts";
import { indexOf, namesBoundBy, type Binding } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  closest,
  endOf,
  findAll,
  isCall,
  isFunction,
  isLoop,
  memberName,
  memberOn,
  receiverOf,
  startOf,
  unwrap,
  variablesIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { isReassigned } from "../../analysis/syntax/scope.ts";
import { refTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { namesIn } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { mentionsOfVariable, rootBinding } from "../../fixes/edit/visible.ts";
import { unsafeBecause, type Description } from "../../fixes/fix.ts";
import { WAITS_FOR_ALL } from "./wait-for-list.ts";

const TITLE = "Use a loop that waits for each";
const ONE_BY_ONE = unsafeBecause(
  "The items now run one after another, and the function waits for them, so its caller may time out.",
  "A failure that went unseen now ends it, and the items after that one are left undone.",
);

/** Turns `items.forEach(async (item) => …)` into a loop that waits. */
export function waitForEach(rewrite: Rewrite, loop: Ref<CallNode>, handler: Handler | undefined): Description {
  const { node: call } = loop;
  const [items, [callback, thisValue]] = [receiverOf(call), argumentsOf(call)];
  const statement = withWrappers(call).parent;
  need(
    items && callback && !thisValue && statement?.type === "ExpressionStatement" && call.type === "CallExpression",
    "loopForm",
  );
  const isOptional =
    findAll(call.callee, (node): node is Node => "optional" in node && node.optional === true).length > 0;
  if (calleeName(call) === "map") {
    rewrite.wrap(call, `${isAwaited(call) ? "" : "await "}Promise.all(`, isOptional ? " ?? [])" : ")");
    return WAITS_FOR_ALL;
  }

  const listCode = (method: string): string => {
    const source = rewrite.file.text
      .slice(startOf(statement), endOf(call.callee))
      .replace(/^await\s+/, "")
      .replace(/\s*\??\.\s*forEach$/, "");
    return isOptional ? `${source}${method && `?${method}`} ?? []` : source + method;
  };
  const valuesCode = listCode(isKnownArray(refTo(items, loop), handler) ? "" : ".values()");
  if (callback.type === "Identifier") {
    // A function with more parameters would miss the index that `forEach` gave it.
    const fn = soleExpression(refTo(callback, loop))?.node;
    need(isFunction(fn) && fn.params.length === 1 && fn.params[0]?.type !== "RestElement", "loopForm");
    const item = rewrite.freshName("item", call);
    need(!/\/[/*]/.test(rewrite.source(statement)), "loopForm");
    rewrite.moveOut(
      statement,
      `for (const ${item} of ${valuesCode}) await ${callback.name}(${item})${rewrite.style.semicolon}`,
    );
    return { title: TITLE, ...ONE_BY_ONE };
  }

  need(
    callback.type === "ArrowFunctionExpression" ||
      (callback.type === "FunctionExpression" &&
        !callback.generator &&
        !/\b(this|arguments)\b/.test(rewrite.source(callback))),
    "loopForm",
  );
  const [item, index, ...others] = callback.params;
  const names = callback.params.flatMap(namesBoundBy).map(({ name }) => name);
  need(item && others.length === 0 && !variablesIn(items).some(({ name }) => names.includes(name)), "loopForm");
  // The second parameter is an index, or a Map's key: `entries()` gives either first.
  const list = index ? listCode(".entries()") : valuesCode;
  const binding = index ? `[${patternOf(rewrite, index)}, ${patternOf(rewrite, item)}]` : patternOf(rewrite, item);
  const { body } = callback;
  const head = `for (${isReassignedIn(rewrite, callback, names) ? "let" : "const"} ${binding} of ${list}) `;
  const rest = rewrite.file.text.slice(endOf(body), endOf(statement));
  need(
    !/\/[/*]/.test(rest + rewrite.file.text.slice(startOf(callback), startOf(body))) && rest.split(")").length === 2,
    "loopForm",
  );

  rewrite.moveOut(
    { ...statement, range: [startOf(statement), startOf(body)] },
    head + (body.type === "BlockStatement" || isAwaited(unwrap(body)) ? "" : "await "),
  );
  rewrite.moveOut(
    { ...statement, range: [endOf(body), endOf(statement)] },
    body.type === "BlockStatement" ? "" : rewrite.style.semicolon,
  );
  for (const exit of indexOf(rewrite.file).bodies.get(callback)?.returns ?? []) {
    const isLast = body.type === "BlockStatement" && body.body.at(-1) === exit;
    need(!closest(exit, isLoop, callback) && (!exit.argument || isLast), "loopForm");
    const word = !exit.argument ? "continue" : exit.argument.type === "AwaitExpression" ? "" : "await";
    rewrite.replaceRange(startOf(exit), startOf(exit) + "return".length + (word === "" ? 1 : 0), word);
  }
  return { title: TITLE, ...ONE_BY_ONE };
}

function patternOf(rewrite: Rewrite, parameter: Node): string {
  need(/^(Identifier|ObjectPattern|ArrayPattern)$/.test(parameter.type), "loopForm");
  const type = annotationOf(parameter);
  return rewrite.file.text
    .slice(startOf(parameter), type ? startOf(type) : endOf(parameter))
    .replace(/\??\s*:\s*$/, "");
}

const isReassignedIn = ({ file }: Rewrite, callback: Node, names: readonly string[]): boolean =>
  names.some((name) => {
    const binding = indexOf(file).scopes.get(callback)?.get(name);
    return binding !== undefined && isReassigned(file, binding);
  });

/** A Map gives its values to `forEach`, but pairs to `for…of`. */
function isKnownArray(items: Ref, handler: Handler | undefined): boolean {
  const { file } = items.frame;
  const node = unwrap(items.node);
  if (isCall(node) && GIVES_ARRAY.test(calleeName(node) ?? "")) return true;
  const binding = accessPath(node)?.names.length === 1 ? rootBinding(file, node) : undefined;
  const type = binding && annotationOf(binding.id);
  const members = mentionsOfVariable(file, node).flatMap((reference) => memberOn(reference) ?? []);
  if (
    type?.type === "TSArrayType" ||
    (!!binding && startsAsArray(binding)) ||
    members.some((member) => /^(length|map|filter|push)$/.test(memberName(member) ?? ""))
  )
    return true;
  return resolve(items).every((origin) => {
    const path = handler && inputPathOf(handler, origin);
    const field = handler && path?.length === 1 ? schemaField(handler, path) : undefined;
    return field
      ? /array/.test(sourceOf(field.property))
      : GIVES_ARRAY.test(namesIn(origin.path).at(-1) ?? "") ||
          (origin.kind === "expression" && origin.ref.node.type === "ArrayExpression");
  });
}

/** `const [files, setFiles] = useState([])` */
function startsAsArray({ declaration, id }: Binding): boolean {
  const made = declaration.type === "VariableDeclarator" && declaration.init ? unwrap(declaration.init) : undefined;
  const isState = isCall(made) && calleeName(made) === "useState" && id.parent.type === "ArrayPattern";
  return isState && argumentsOf(made)[0]?.type === "ArrayExpression";
}
