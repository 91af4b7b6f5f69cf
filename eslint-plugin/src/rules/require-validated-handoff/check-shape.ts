import type { TSESTree } from "@typescript-eslint/utils";
import { capitalised } from "../../catalog/words.ts";
import { refuse } from "../../fixes/refusals.ts";
import type { TrustedRead } from "./trusted-reads.ts";
import { catchesFor, isReturned, leaves } from "../../analysis/syntax/control.ts";
import { indexOf, returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  ancestorsOf,
  calleeName,
  contains,
  endOf,
  findAll,
  functionAround,
  isCall,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { variableHolding, writesTo } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { addToBlock, errorNameOf } from "../../fixes/edit/statements.ts";
import { endOfQuietLine } from "../../fixes/edit/style.ts";
import { titleOf, unsafeBecause, type Repair } from "../../fixes/fix.ts";
import { checkCode, recordHelperCode, topLevelFunction } from "./check-code.ts";
import { ShapeTests } from "./shape-tests.ts";

export function checkShape({ parse, source, isChecked, forgiving, fallback }: TrustedRead): Repair {
  if (fallback) return refuse("fallback");
  return attempt(parse.frame, (rewrite) => {
    if (forgiving) stopForgiving(rewrite, forgiving, source);
    need(
      catchesAround(parse.node).every((clause) => clause === forgiving || passesErrorOn(clause)),
      "swallowed",
    );
    if (!isChecked) addShapeCheck(rewrite, parse);
    return {
      title: titleOf(
        !isChecked && "check the shape that the code states",
        forgiving && "start afresh only when the file is missing",
      ),
      ...unsafeBecause(
        "Data that was let through before, such as an empty or damaged file or one from an older version, now throws.",
      ),
    };
  });
}

const catchesAround = (node: Node): TSESTree.CatchClause[] =>
  catchesFor(node, functionAround(node) ?? ancestorsOf(node).at(-1) ?? node);

/** Under any other `catch`, a new refusal would make data of an older form vanish unseen. */
function passesErrorOn(clause: Node): boolean {
  const tells = (node: Node): node is Node =>
    node.type === "ThrowStatement" || (isCall(node) && /^(reject|exit)$/.test(calleeName(node) ?? ""));
  return findAll(clause, tells).length > 0;
}

const MAX_CALLS_IN_LOADER = 10;
const NOT_MISSING = /^\(?([\w$]+)(?: as [^()]+\))?\??\.code !==? ["']ENOENT["']$/;

/** The `catch` must be about this file alone. */
export function needOwnCatch(rewrite: Rewrite, clause: TSESTree.CatchClause, { node: read, frame }: Ref): void {
  // A missing file must arrive as `ENOENT`, and not as some error of the program's own.
  const isThrow = (node: Node): node is Node => node.type === "ThrowStatement";
  const isInTry = frame.file === rewrite.file && contains(clause.parent.block, read);
  const reader = isInTry ? [] : [functionAround(read) ?? read];
  need(
    [clause.parent.block, ...reader].every((code) => findAll(code, isThrow).length === 0),
    "broadCatch",
  );
  need(isInTry || catchesAround(read).length === 0, "broadCatch");
  const statements = clause.parent.block.body;
  need(findAll(clause.parent.block, isCall).length <= MAX_CALLS_IN_LOADER, "broadCatch");
  need(
    statements.every(
      (statement) =>
        !/\bawait\b/.test(rewrite.source(statement)) ||
        contains(statement, read) ||
        /read|mkdir|ensure|access/i.test(rewrite.source(statement)),
    ),
    "broadCatch",
  );
}

function stopForgiving(rewrite: Rewrite, clause: TSESTree.CatchClause, read: Ref): void {
  needOwnCatch(rewrite, clause, read);
  const error = errorNameOf(rewrite, clause);
  // Where the code already tells the other errors apart, to log them, a second test would leave that branch dead.
  const [first] = clause.body.body;
  const isForOthers = first?.type === "IfStatement" && NOT_MISSING.exec(rewrite.source(first.test))?.[1] === error;
  if (isForOthers && first.consequent.type === "BlockStatement" && !leaves(first.consequent))
    return addToBlock(rewrite, first.consequent, `throw ${error}`, "last");
  const code = rewrite.style.isTypeScript ? `(${error} as { code?: string }).code` : `${error}.code`;
  addToBlock(rewrite, clause.body, `if (${code} !== ${rewrite.string("ENOENT")}) throw ${error}`, "first");
}

const MAX_TEST_LENGTH = 2500;

function addShapeCheck(rewrite: Rewrite, parse: Ref<CallNode>): void {
  const { isTypeScript } = rewrite.style;
  const type = statedType(parse.node);
  const typeName =
    type &&
    (/^\w+$/.exec(rewrite.source(type).replace(/ \| (null|undefined)$/, ""))?.[0] ??
      /^(\w+)\[\]$/.exec(rewrite.source(type))?.[1]?.concat("List"));
  const helper = topLevelFunction(rewrite, "isRecord", (name) => recordHelperCode(rewrite, name));
  const shape = new ShapeTests(rewrite, helper.name);
  const example = type || isTypeScript ? undefined : defaultOf(parse);
  const tests = type ? shape.ofType(refTo(type, parse), "value") : example ? shape.ofDefault(example, "value") : [];
  need(
    tests.length > 0 && tests.join().length < MAX_TEST_LENGTH && (!type || isVisibleAtTop(rewrite, type, parse.node)),
    "noShape",
  );

  const base = `check${typeName ? capitalised(typeName) : "State"}`;
  const { newline } = rewrite.style;
  const typeCode = type && rewrite.source(type).replaceAll(newline + rewrite.indentOf(type), newline);
  const check = topLevelFunction(rewrite, base, (name) => checkCode(rewrite, name, tests, typeCode));
  const { name } = check;
  const added = [shape.usedHelper ? helper.code : [], check.code].filter((lines) => lines.length > 0);
  const top = [parse.node, ...ancestorsOf(parse.node)].at(-2);
  need(top, "noShape");
  for (const lines of added)
    rewrite.insert(
      endOfQuietLine(rewrite.file.text, endOf(top)) ?? endOf(top),
      newline + newline + lines.join(newline),
    );

  const value = parse.node.parent?.type === "AwaitExpression" ? parse.node.parent : parse.node;
  // Any other call gives a promise or a list.
  need(
    /^parse$|Sync$/.test(calleeName(parse.node) ?? "") || (value !== parse.node && calleeName(parse.node) !== "map"),
    "resultInUse",
  );
  rewrite.wrap(value, `${name}(`, ")");
  const cast = value.parent;
  if (cast?.type === "TSAsExpression" && !rewrite.file.text.slice(endOf(value), endOf(cast)).includes(")"))
    rewrite.replaceRange(endOf(value), endOf(cast), "");
}

/** The type that the code gives to the parsed value: by a cast, on its variable or as its function's result. */
function statedType(parse: Node): Node | undefined {
  const value = withWrappers(parse);
  const { parent } = value;
  if (value.type === "TSAsExpression") return value.typeAnnotation;
  if (parent?.type === "VariableDeclarator") return annotationOf(parent.id);
  const result = isReturned(parse) ? functionAround(parse)?.returnType?.typeAnnotation : undefined;
  return result?.type === "TSTypeReference" && functionAround(parse)?.async ? result.typeArguments?.params[0] : result;
}

/** Whether the type means the same outside the function, which it does not with a type parameter or a local type. */
function isVisibleAtTop(rewrite: Rewrite, type: Node, near: Node): boolean {
  const { types } = indexOf(rewrite.file);
  const generics = ancestorsOf(near).flatMap((outer) =>
    "typeParameters" in outer ? (outer.typeParameters?.params ?? []) : [],
  );
  return (rewrite.source(type).match(/[\w$]+/g) ?? []).every((word) => {
    const declaration = types.get(word);
    return (
      !/^(typeof|this|any)$/.test(word) &&
      !generics.some(({ name }) => name.name === word) &&
      (!declaration || !functionAround(declaration))
    );
  });
}

/** The literal that the code uses in place of the parsed value when there is none. */
function defaultOf(parse: Ref): Node | undefined {
  const { file } = parse.frame;
  const holder = variableHolding(file, parse.node);
  const fn = functionAround(parse.node);
  const others = holder
    ? [
        holder.declaration.type === "VariableDeclarator" ? holder.declaration.init : null,
        ...writesTo(file, holder).flatMap(({ target, value }) => (target.length === 0 ? value : [])),
      ]
    : fn && isReturned(parse.node)
      ? returnedBy(file, fn)
      : [];
  return others
    .flatMap((other) =>
      other && !contains(other, parse.node) ? (soleExpression(refTo(other, parse))?.node ?? []) : [],
    )
    .find(({ type }) => type === "ObjectExpression" || type === "ArrayExpression");
}
