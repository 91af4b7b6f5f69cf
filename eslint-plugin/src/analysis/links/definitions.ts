import { attached } from "../attached.ts";
import type { SourceFile } from "../source.ts";
import { indexOf } from "../syntax/file-index.ts";
import { accessPath, declaredName, functionAround, isFunction, keyName, withWrappers } from "../syntax/nodes.ts";
import type { FunctionNode, Node } from "../syntax/nodes.ts";
import { exportsOf } from "../values/exports.ts";
import { refTo, type Frame, type Ref } from "../values/frame.ts";
import { asPattern, framesWith, stemOf } from "./mentions.ts";

/** A method, a function in an object, or one at the top of a file, whose owner is then the module. */
export interface Definition {
  readonly fn: Ref<FunctionNode>;
  /** The class or the object. */
  readonly owner: Ref | undefined;
  /** What its owner goes by: the class, the object's variable or factory, and the file. */
  readonly ownerNames: readonly string[];
  /** The names of all the owner's members. Undefined where it may have more, by inheritance or a spread. */
  readonly siblings: readonly (string | undefined)[] | undefined;
}

const functionsByName = attached((file: SourceFile) => {
  const byName = new Map<string | undefined, FunctionNode[]>();
  for (const fn of indexOf(file).bodies.keys()) {
    const name = isFunction(fn) ? declaredName(fn) : undefined;
    if (isFunction(fn) && name) byName.set(name, [...(byName.get(name) ?? []), fn]);
  }
  return byName;
});

/** The definitions of a member in the package, in the files that also hold the words of `near`. */
export function definitionsOf(frame: Frame, name: string, near: readonly string[], limit?: number): Definition[] {
  const word = asPattern(name);
  // The name comes first, which lets the search skip ahead.
  const asMethod = `\\s*[(<](?<=(^|[{},;]|\\b(async|function|static|public|private|protected|override))[ \\t*]*${word}\\s*[(<])`;
  const asValue = `(?<=\\b${word})["']?\\s*(:[^=;\\n]*)?[=:]\\s*(async\\b|function\\b|[(<]|[\\w$]+\\s*=>)`;
  const search = { words: [name, ...near], patterns: [new RegExp(`${word}(?:${asMethod}|${asValue})`, "m")] };
  return framesWith(frame, search, limit).flatMap((one) =>
    (functionsByName(one.file).get(name) ?? []).flatMap((node) => describe({ node, frame: one })),
  );
}

function describe(fn: Ref<FunctionNode>): Definition[] {
  const { file } = fn.frame;
  const { parent } = withWrappers(fn.node);
  const definition = (names: (string | undefined)[], members?: readonly Node[], owner?: Node): Definition[] => [
    {
      fn,
      owner: owner && refTo(owner, fn),
      ownerNames: [...names, stemOf(file.path)].flatMap((name) => name ?? []),
      siblings: members?.map((member) => ("key" in member && "computed" in member ? keyName(member) : undefined)),
    },
  ];
  if (parent && "kind" in parent && /^[gs]et$/.test(String(parent.kind))) return [];
  if (parent?.type === "MethodDefinition" || parent?.type === "PropertyDefinition") {
    const cls = parent.parent.parent;
    if (parent.accessibility === "private") return [];
    return definition([declaredName(cls)], cls.superClass ? undefined : parent.parent.body, cls);
  }
  const factory = functionAround(fn.node);
  if (parent?.type === "Property") {
    const members: readonly Node[] = parent.parent.properties;
    const isWhole = members.every(({ type }) => type === "Property");
    return definition(
      [declaredName(parent.parent), factory && declaredName(factory)],
      isWhole ? members : undefined,
      parent.parent,
    );
  }
  if (parent?.type === "AssignmentExpression") return definition([accessPath(parent.left)?.names[0]], undefined);
  // A factory may declare its functions first, and then hand them out in an object.
  const name = declaredName(fn.node) ?? "";
  const holder = indexOf(file)
    .identifiers.get(name)
    ?.flatMap(({ parent: entry }) =>
      entry.type === "Property" && entry.parent.type === "ObjectExpression" ? entry.parent : [],
    )[0];
  const isReachable = holder !== undefined || (!factory && exportsOf(file).named.has(name));
  return isReachable ? definition([factory && declaredName(factory)], undefined, holder) : [];
}
