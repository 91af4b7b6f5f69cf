import type { TSESTree } from "@typescript-eslint/utils";
import {
  CONVERSATION_ID,
  MESSAGE_ID,
  SERVED,
  SERVED_ID,
  TAKES_CLIENT_MESSAGES,
} from "../../analysis/heuristics/turns.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { namesBoundBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  calleeName,
  findAll,
  isCall,
  isFunction,
  keyName,
  receiverOf,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { passes } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { accessesIn } from "../edit/callback.ts";
import { isIdentifierName } from "../edit/style.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";
import { keyOfRecord, signedInAt } from "./signed-in.ts";

// The ids that are at hand where a turn starts, as code.

/** The entries `owner` and `turn`. Undefined unless both can be named, and the owner leaves nobody out. */
export function turnIdsAt(place: Ref): string[] | undefined {
  const ids = idsAt(place);
  return ids.length > 1 ? ids : undefined;
}

/** The same, or else the `owner` alone. That knows no resend, but carries a doubt into the owner's "try again". */
export function idsAt(place: Ref): string[] {
  const values = valuesAt(place);
  const messages = clientMessagesAt(place, values);
  const turn = messages ?? values.find((value) => MESSAGE_ID.test(wordsOf(value)) && isGiven(refTo(value, place)));
  const served = servedAt(place);
  if (!served) return [];
  const conversations = values.filter(
    (value) =>
      CONVERSATION_ID.test(wordsOf(value)) || (messages && namesChat(refTo(value, place), refTo(messages, place))),
  );
  // A Durable Object's name is its conversation.
  const instance =
    messages && accessPath(messages)?.names.join(".") === "this.messages" && isInSubclass(place.node)
      ? ["this.name"]
      : [];
  const owner = [
    ...new Set([...served, ...onePerKind(conversations).map((value) => codeAt(place, value)), ...instance]),
  ];
  return owner.length > 0 ? [`owner: [${owner.join(", ")}]`, ...(turn ? [`turn: ${codeAt(place, turn)}`] : [])] : [];
}

/** Who is served here. Undefined if a variable says so, and has no id that is known. */
export function servedAt(place: Ref): string[] | undefined {
  const values = valuesAt(place);
  const ids = onePerKind(values.filter((value) => SERVED_ID.test(wordsOf(value))));
  if (ids.length > 0 && ids.some((id) => /\b(user|customer|member|viewer)\b/.test(wordsOf(id))))
    return ids.map((id) => codeAt(place, id));
  const holders = values.filter((value) => value.type === "Identifier" && SERVED.test(wordsOf(value)));
  const inHolders = holders.flatMap((holder) => idIn(refTo(holder, place)) ?? []).slice(0, 1);
  if (holders.length > 0 && inHolders.length === 0 && ids.length === 0) return undefined;
  const isNamed = (one: Node): boolean =>
    [...holders, ...ids].some((value) => accessPath(value)?.names[0] === accessPath(one)?.names[0]);
  const keys = (inHolders.length > 0 ? [] : signedInAt(place))
    .filter((one) => !isNamed(one))
    .map((one) => keyOfRecord(one, place) ?? idIn(refTo(one, place)));
  if (!keys.every((key) => key !== undefined)) return undefined;
  return [...new Set([...inHolders, ...ids.map((id) => codeAt(place, id)), ...keys.flat()])];
}

/** The values that the functions around a place name, and that mean the same there. */
function valuesAt({ node, frame: { file } }: Ref): Node[] {
  const functions = ancestorsOf(node).filter(isFunction);
  const outermost = functions.at(-1);
  const all = outermost
    ? [
        ...accessesIn(outermost),
        ...findAll(outermost, isDeclaration).flatMap(({ id }) => namesBoundBy(id)),
        ...functions.flatMap(({ params }) => params.flatMap(namesBoundBy)),
      ]
    : [];
  return all.filter((value) => {
    const [binding, path] = [rootBinding(file, value), accessPath(value)];
    if (!path?.names.every(isIdentifierName)) return false;
    return binding
      ? binding.scope !== file.ast && isDeclaredAt(file, binding, node)
      : path.root.type === "ThisExpression" && selfAt(value) === selfAt(node);
  });
}

const isDeclaration = (node: Node): node is TSESTree.VariableDeclarator => node.type === "VariableDeclarator";

const selfAt = (node: Node): Node | undefined =>
  ancestorsOf(node).find((outer) => isFunction(outer) && outer.type !== "ArrowFunctionExpression");

const isInSubclass = (node: Node): boolean =>
  ancestorsOf(node).some(
    (outer) => "superClass" in outer && /Agent/.test(accessPath(outer.superClass ?? outer)?.names.at(-1) ?? ""),
  );

const wordsOf = (value: Node): string => (accessPath(value)?.names.slice(-2) ?? []).flatMap(wordsIn).join(" ");

/** `session.user.id` and `userId` say the same. */
function onePerKind(values: readonly Node[]): Node[] {
  const kindOf = (value: Node): string => wordsOf(value).split(" ").slice(-2).join();
  return values.filter((value, at) => values.findIndex((other) => kindOf(other) === kindOf(value)) === at);
}

function codeAt({ node, frame: { file } }: Ref, value: Node): string {
  const names = accessPath(value)?.names ?? [];
  const isOptional =
    findAll(
      value,
      (part): part is Node =>
        part.type === "TSNonNullExpression" ||
        ("optional" in part && part.type !== "Identifier" && part.optional === true),
    ).length > 0;
  return names.join(!isOptional && safePartAt(file, value, node) === value ? "." : "?.").replace(/^this\?/, "this");
}

function idIn(holder: Ref): string | undefined {
  // Through a property of that name: a search also carries a name along to what it knows nothing of.
  const has = (path: string[]): boolean => {
    const isMember = ({ node: { parent } }: Ref): boolean =>
      parent?.type === "Property" && keyName(parent) === path.at(-1);
    const origins = resolve(holder, path).filter(({ kind }) => kind !== "absent");
    return origins.length > 0 && origins.every(({ trail }) => passes(trail, isMember));
  };
  const path = [["id"], ["userId"], ["user", "id"]].find(has);
  const isSurelyThere = resolve(holder).every(
    (origin) => origin.kind === "expression" && origin.ref.node.type === "ObjectExpression",
  );
  return (
    path && [...(accessPath(holder.node)?.names ?? []), ...path].join(isSurelyThere && path.length === 1 ? "." : "?.")
  );
}

/** The messages with the ids that the client gave them. */
function clientMessagesAt(place: Ref, values: readonly Node[]): Node | undefined {
  const outermost = ancestorsOf(place.node).findLast(isFunction);
  const given = (
    outermost ? findAll(outermost, (node): node is Node => isCall(node) || node.type === "Property") : []
  ).flatMap((node) => {
    if (isCall(node)) return TAKES_CLIENT_MESSAGES.test(calleeName(node) ?? "") ? argumentsOf(node).slice(0, 1) : [];
    return node.type === "Property" &&
      node.parent.type === "ObjectExpression" &&
      TAKES_CLIENT_MESSAGES.test(keyName(node) ?? "")
      ? node.value
      : [];
  });
  const lists = given
    .map(unwrap)
    .map((node) => (isCall(node) && /^(slice|filter)$/.test(calleeName(node) ?? "") && receiverOf(node)) || node);
  return lists.find((list) => values.includes(list));
}

/** It comes with the request, and is not made for it. */
const isGiven = (value: Ref): boolean =>
  resolve(value).every(({ kind }) => kind === "parameter") && !changesOnRetry(value, undefined);

/** The AI SDK's client sends the chat's `id` beside its messages. */
function namesChat(value: Ref, messages: Ref): boolean {
  if (accessPath(value.node)?.names.at(-1) !== "id") return false;
  const [binding, other] = [value, messages].map(({ node, frame }) => rootBinding(frame.file, node));
  const isBesideMessages =
    binding?.declaration === other?.declaration &&
    accessPath(value.node)?.names.length === accessPath(messages.node)?.names.length;
  return (
    isBesideMessages || (value.node.type === "Identifier" && resolve(value).some(({ kind }) => kind === "parameter"))
  );
}
