import { wordsOf } from "../heuristics/spelling.ts";
import { NEW_EACH_TIME } from "../heuristics/state-files.ts";
import { valuesIn } from "../operations/api.ts";
import type { KnownOperation } from "../operations/operation.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  endOf,
  isCall,
  isFunction,
  spells,
  startOf,
  unwrap,
  type CallNode,
  type Node,
} from "../syntax/nodes.ts";
import { bindingOf } from "../syntax/scope.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { isCallStep, namesIn, stopsOn, type Origin } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";
import { piecesOfOrigin } from "../values/text.ts";

/** As much as the code says about a file's path. */
export interface FilePath {
  /** The path, with `*` for each part that is not known and `?` for each that is new every time. */
  readonly text: string;
  /** The last part of `text`. */
  readonly name: string;
  /** Whether the name is spelled out, or is a constant or a setting that every run shares. */
  readonly isFixed: boolean;
  /** The words of the file's name, and of the variables and functions that stand for it or for the whole path. */
  readonly nameWords: string;
  /** The words of its folders, and of the variables that stand for them. */
  readonly folderWords: string;
}

const MAX_DEPTH = 6;

export function pathOf(ref: Ref): FilePath {
  const [outer, inner]: [string[], string[]] = [[], []];
  const text = spell(ref, 0, outer, inner).replaceAll("\\", "/");
  const cut = text.lastIndexOf("/") + 1;
  const name = text.slice(cut);
  const isFixed = /^[^*?]+$/.test(name) || (name === "*" && outer.some((one) => /^[A-Z][A-Z\d_]+$/.test(one)));
  return {
    text,
    name,
    isFixed,
    nameWords: wordsOf([name, ...outer]),
    folderWords: wordsOf([text.slice(0, cut), ...inner]),
  };
}

/** The path of the file that an operation reads or writes. */
export function pathUsedBy({ known: { api, spec } }: KnownOperation): FilePath | undefined {
  const [file] = valuesIn(api, spec.resource);
  return file && pathOf(file);
}

function spell(ref: Ref, depth: number, names: string[], innerNames: string[]): string {
  const origins = resolve(ref).filter(isPresent);
  names.push(...origins.flatMap(namesOnTheWay));
  const part = (piece: Ref, own = innerNames): string => spell(piece, depth + 1, own, innerNames);
  const spellings = (depth < MAX_DEPTH ? origins.slice(0, 3) : []).map((origin) => {
    const call = origin.path.at(-1);
    if (origin.kind === "package" && /^(path|pathe|upath|url)$/.test(origin.name) && isCallStep(call)) {
      const parts = valuesGivenTo(call).map((value, at, all) =>
        part(value, at === all.length - 1 ? names : innerNames),
      );
      return /^(join|resolve|normalize|fileURLToPath)$/.test(namesIn(origin.path).at(-1) ?? "") ? parts.join("/") : "*";
    }
    const pieces = piecesOfOrigin(origin);
    const isSelf = pieces?.length === 1 && typeof pieces[0] !== "string" && pieces[0]?.node === ref.node;
    if (pieces && !isSelf) return pieces.map((piece) => (typeof piece === "string" ? piece : part(piece))).join("");
    return stopsOn(origin.trail).some((stop) => stop.whole && isMadeAnew(stop.ref.node)) ? "?" : "*";
  });
  // Of `process.env.STATE_FILE ?? "state.json"`, the default says what kind of file it is.
  const known = spellings.filter((spelling) => spelling !== "*");
  return known.find((spelling) => /\w[^/]*$/.test(spelling)) ?? known[0] ?? "*";
}

/** A call's arguments, with those of its function's caller in place of `...parts`. */
const valuesGivenTo = (call: Ref<CallNode>): Ref[] =>
  argumentsOf(call.node).flatMap((node) =>
    node.type === "SpreadElement" ? itemsOf(refTo(node.argument, call)) : refTo(node, call),
  );

function itemsOf(list: Ref): Ref[] {
  const { file, call } = list.frame;
  const id = list.node.type === "Identifier" ? bindingOf(file, list.node)?.id : undefined;
  if (
    id?.parent.type === "VariableDeclarator" &&
    id.parent.init?.type === "Identifier" &&
    endOf(id.parent) <= startOf(list.node)
  )
    return itemsOf(refTo(id.parent.init, list));
  const at =
    call?.fn.params.findIndex((one) => one === id || (one.type === "RestElement" && one.argument === id)) ?? -1;
  if (!call || at < 0) return [list];
  const given = valuesGivenTo(call.site).slice(at);
  return id?.parent.type === "RestElement" ? given : given.slice(0, 1).flatMap(itemsOf);
}

const isPresent = (origin: Origin): boolean =>
  origin.kind !== "absent" &&
  !(origin.kind === "expression" && origin.ref.node.type === "Literal" && origin.ref.node.value === null);

const isMadeAnew = (node: Node): boolean =>
  node.type === "UpdateExpression" || (!isFunction(node) && spells(node, NEW_EACH_TIME));

function namesOnTheWay({ trail }: Origin): string[] {
  return stopsOn(trail).flatMap(({ ref, whole }) => {
    const node = unwrap(ref.node);
    const name = isCall(node) ? calleeName(node) : accessPath(node)?.names.at(-1);
    return whole && name !== undefined ? name : [];
  });
}
