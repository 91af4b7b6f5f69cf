import { attached } from "../attached.ts";
import { isCommonMember, isNamedAfter } from "../heuristics/member-names.ts";
import type { SourceFile, TextSearch } from "../source.ts";
import { indexOf } from "../syntax/file-index.ts";
import { accessPath, declaredName, memberName, walk, type Node } from "../syntax/nodes.ts";
import { originalNames } from "../syntax/scope.ts";
import { fileFrame, type Frame, type Ref } from "../values/frame.ts";
import type { Origin } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";

/** A name that more files than this use tells too little to be worth parsing them. */
const MAX_FILES = 30;

/** The frames of the file itself and of the others in its package that a search picks. */
export function framesWith({ world, file }: Frame, search: TextSearch, limit = MAX_FILES): Frame[] {
  const files = new Set([file, ...world.project.filesWith(file.path, search, limit)]);
  return [...files].map((one) => fileFrame(world, one));
}

export const asPattern = (name: string): string => name.replace(/[^\p{ID_Continue}]/gu, "\\$&");

const accessesByName = attached((file: SourceFile) => {
  const byName = new Map<string | undefined, Node[]>();
  walk(file.ast, (node) => {
    if (node.type !== "MemberExpression") return true;
    const name = memberName(node);
    return void (byName.get(name)?.push(node) ?? byName.set(name, [node]));
  });
  return byName;
});

/** The expressions of a file that go by a name: members, and variables that are imported or destructured under it. */
export function usesOfName(frame: Frame, name: string, isWanted?: (id: Node) => boolean): Ref[] {
  const { file } = frame;
  const variables = [...indexOf(file).identifiers.values()].flatMap((ids) =>
    ids[0] && (originalNames(file, ids[0])[0] === name || isWanted?.(ids[0])) ? ids : [],
  );
  return [...(accessesByName(file).get(name) ?? []), ...variables].map((node) => ({ node, frame }));
}

const isNode = (origin: Origin, node: Node): boolean => origin.kind === "expression" && origin.ref.node === node;

/** What an importer spells: the file's name, or for an index its folder's. */
export const stemOf = (path: string): string | undefined => /([^/\\]+?)(?:[/\\]index)?\.\w+$/.exec(path)?.[1];

/** The uses, in other files, of a value that a file exports. With no name, it is the default export. */
export function importsOf(frame: Frame, name: string | undefined, value: Node): Ref[] {
  const stem = stemOf(frame.file.path) ?? "";
  const words = name === undefined ? (stem.match(/[\p{ID_Continue}$]+/gu) ?? []) : [name];
  return framesWith(frame, { words })
    .slice(1)
    .flatMap((importer) => {
      const top = indexOf(importer.file).scopes.get(importer.file.ast);
      const isAtTop = (id: Node): boolean => name === undefined && id.type === "Identifier" && !!top?.has(id.name);
      return usesOfName(importer, name ?? "default", isAtTop);
    })
    .filter((mention) => resolve(mention).some((origin) => isNode(origin, value)));
}

/** The uses of a member by its name. One whose object cannot be traced counts, unless it is seen to be something else. */
export function membersNamed(frame: Frame, name: string, value: Node): Ref[] {
  const cls = value.parent?.type === "MethodDefinition" ? value.parent.parent.parent : undefined;
  const owner = cls && declaredName(cls);
  const pattern = new RegExp(`\\.\\s*${asPattern(name)}\\b|[{,]\\s*${asPattern(name)}\\s*(,[^{}]*)?\\}\\s*[=):]`);
  return framesWith(frame, { words: [name.replace("#", "")], patterns: [pattern] })
    .flatMap((one) => usesOfName(one, name))
    .filter((mention) => {
      const origins = resolve(mention, [], { byType: true });
      const isOther = (origin: Origin): boolean =>
        origin.kind === "package" || (origin.kind === "expression" && origin.path.length === 0);
      const receiver =
        mention.node.type === "MemberExpression" ? accessPath(mention.node.object)?.names.at(-1) : undefined;
      const isLikely = !owner || !isCommonMember(name) || isNamedAfter(receiver ?? "", owner);
      const isBareParameter = origins.every(({ kind, path }) => kind === "parameter" && path.length === 0);
      return (
        origins.some((origin) => isNode(origin, value)) || (isLikely && !isBareParameter && !origins.some(isOther))
      );
    });
}
