import { SDKS } from "../../catalog/all.ts";
import { KEY_HEADER, UNMISTAKABLE_KEY_HEADER } from "../../catalog/http.ts";
import { entriesIn, type Entry } from "../handlers/find.ts";
import { repeaterKind, repeatersAround } from "../handlers/retries.ts";
import { isRead, operationOf, type KnownOperation } from "../operations/operation.ts";
import { keysOf, type KeyValue } from "../operations/parts.ts";
import { callsIn, operationsIn } from "../operations/reach.ts";
import { isInFile, showsInOtherFile } from "../ownership.ts";
import { conditionsOn } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  calleeName,
  closest,
  contains,
  declaredName,
  functionAround,
  isCall,
  keyName,
  memberName,
  startOf,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import { callersOf, refTo, remembered, routeTo, sourceOf, type Frame, type Ref } from "../values/frame.ts";
import type { Trail } from "../values/origin.ts";
import { unstableIn, type Unstable } from "./instability.ts";

/** One way by which an unstable value arrives in a key slot. */
export interface KeyUse extends Unstable {
  readonly entry: Entry;
  /** What is written in the slot. */
  readonly slot: Ref;
  /** Undefined for a header whose request is not in sight. */
  readonly operation: KnownOperation | undefined;
  /** Where the value is made, or the call of the helper that makes it, as seen from the slot and its callers. */
  readonly site: Ref;
}

export interface RandomKey {
  /** Where to report it, in the checked file. */
  readonly at: Ref;
  readonly uses: readonly [KeyUse, ...KeyUse[]];
}

export function randomKeysIn(frame: Frame): RandomKey[] {
  const bySite = new Map<Node, [KeyUse, ...KeyUse[]]>();
  for (const use of usesIn({ node: frame.file.ast, frame }))
    bySite.set(use.site.node, [...(bySite.get(use.site.node) ?? []), use] as [KeyUse]);
  return [...bySite.values()].flatMap((uses) => {
    const [{ site, entry }] = uses;
    const isTheirs = showsInOtherFile(frame, site, (other) => usesIn(other).map((use) => use.site));
    const at = routeTo(site).findLast((stop) => isInFile(frame, stop)) ?? entry.handler?.declaration;
    return at && !isTheirs ? [{ at, uses }] : [];
  });
}

const usesIn = remembered(({ frame }: Ref): KeyUse[] => {
  const entries = entriesIn(frame);
  const reached = new Set<Node>();
  const onOperations = mayMakeKeys(entries, frame).flatMap((entry) =>
    operationsIn(entry.body).flatMap((operation) => {
      const keys = operation.known ? keysOf(operation as KnownOperation) : [];
      for (const { value } of keys) reached.add(value.node);
      return isRead(operation) ? [] : keys.flatMap((key) => usesOf(entry, key, operation as KnownOperation));
    }),
  );
  const alone = keyHeadersIn(frame).flatMap((node) => {
    const owners = reached.has(node)
      ? []
      : entries.filter(({ body }) => body.frame === frame && contains(body.node, node));
    const [entry] = owners.sort((a, b) => startOf(b.body.node) - startOf(a.body.node));
    return entry ? usesOf(entry, { value: { node, frame }, needsRepeat: false }, undefined) : [];
  });
  return [...onOperations, ...alone];
});

const KEY_WORDS = SDKS.flatMap((sdk) => sdk.calls ?? []).flatMap(
  ({ key }) => key?.at.flatMap((slot) => /[a-z_]{4,}$/i.exec(slot) ?? []) ?? [],
);
const NAMES_SLOT = new RegExp([...new Set(KEY_WORDS), "idempoten|paypal-request-id"].join("|"), "i");
const NAMES_SOURCE = /uuid|random|nanoid|ulid|cuid|Date\.now|(id|key)\(\)/i;

/** The functions that could hold a key's slot or its source. Most cannot, and their calls are not followed. */
function mayMakeKeys(entries: readonly Entry[], { file }: Frame): Entry[] {
  const namesSlot = NAMES_SLOT.test(file.text);
  return entries.filter(
    ({ body, handler }) =>
      handler ?? (body.node.type !== "Program" && (namesSlot || NAMES_SOURCE.test(sourceOf(body)))),
  );
}

/** The values of idempotency headers, whatever client sends them. */
function keyHeadersIn({ file }: Frame): Node[] {
  if (!/idempoten|paypal-request-id/i.test(file.text)) return [];
  const { objects, assignments, calls } = indexOf(file);
  const isHeader = (name: string | undefined, holder: string | undefined): boolean =>
    (/headers$/i.test(holder ?? "") ? KEY_HEADER : UNMISTAKABLE_KEY_HEADER).test(name ?? "");
  return [
    ...objects.flatMap((object) =>
      object.properties.flatMap((entry) =>
        entry.type === "Property" && isHeader(keyName(entry), declaredName(object)) ? entry.value : [],
      ),
    ),
    // An interceptor that fills the header only when it is missing keeps the key across the client's retries.
    ...assignments.flatMap((assignment) => {
      const { left, right, operator } = assignment;
      const isFilled =
        left.type === "MemberExpression" && isHeader(memberName(left), accessPath(left.object)?.names.at(-1));
      const keepsOld = (): boolean =>
        conditionsOn(assignment, functionAround(assignment) ?? file.ast).some(({ test }) =>
          /idempoten/i.test(file.text.slice(...test.range)),
        );
      return isFilled && operator === "=" && !keepsOld() ? right : [];
    }),
    ...calls.flatMap((call) => {
      const [name, value] = argumentsOf(call);
      return value && /^(set|append)$/.test(calleeName(call) ?? "") && isHeader(stringOf(name), undefined) ? value : [];
    }),
  ];
}

function usesOf(entry: Entry, { value: slot, needsRepeat }: KeyValue, operation: KnownOperation | undefined): KeyUse[] {
  const inSight = callersOf(slot.frame);
  const use = unstableIn(slot, entry.handler)
    .flatMap((unstable): KeyUse[] => {
      const site = routeTo(unstable.source).findLast(({ frame }) => inSight.includes(frame));
      return site ? [{ ...unstable, entry, slot, operation, site }] : [];
    })
    .find((candidate) => differsOnRetry(candidate, needsRepeat));
  return use ? [use] : [];
}

/** Random is not always wrong: it depends on where the value is made, relative to what runs again. */
function differsOnRetry(use: KeyUse, needsRepeat: boolean): boolean {
  const { entry, source, operation, slot } = use;
  const route = routeTo(source).slice(entry.body.frame.depth);
  const [outermost] = route;
  // Made at the top of a file, in a constructor or in an enclosing function, it is made once.
  if (entry.body.node.type === "Program" && !functionAround(source.node)) return false;
  if (outermost?.frame !== entry.body.frame || !contains(entry.body.node, outermost.node)) return false;

  const aroundSource = route.flatMap((stop) => repeatersAround(stop).map((node) => refTo(node, stop)));
  const aroundEffect = routeTo(operation?.call ?? slot).flatMap(repeatersAround);
  if (aroundSource.some((outer) => repeaterKind(outer) === "step" && !aroundEffect.includes(outer.node))) return false;

  const isRepeated = (entry.handler !== undefined && entry.handler.spec.kind !== "route") || aroundSource.length > 0;
  if (isStored(use) && (!isRepeated || isFallback(use))) return false;
  return isRepeated || (!needsRepeat && aroundEffect.length === 0 && !retriesByRecursion(use));
}

/** Whether the unstable value is used only when no other key is given. */
export const isFallback = ({ stops }: Unstable): boolean => stops.some(isFallbackStop);

export function isFallbackStop({ ref: { node }, previous }: Trail): boolean {
  const { parent } = node;
  if (!previous) return false;
  if (parent?.type === "LogicalExpression" || parent?.type === "AssignmentPattern") return parent.right === node;
  if (parent?.type === "ConditionalExpression") return parent.test !== node;
  return parent?.type === "AssignmentExpression" && parent.left.type === "Identifier" && parent.right === node;
}

const STORES = /^(set|save|store|persist|put|insert|upsert|update|write|record|remember|create|values|query|add)/i;

/** Whether the key is kept somewhere, so that a later attempt can use it again. */
function isStored({ stops, slot, operation }: KeyUse): boolean {
  const sending = routeTo(operation?.call ?? slot).map(({ node }) => node);
  const isKept = ({ node, frame }: Ref): boolean =>
    [...ancestorsOf(node, functionAround(node))].some((outer) => {
      if (contains(outer, slot.node) || sending.some((call) => contains(outer, call))) return false;
      if (isCall(outer)) return storesArguments({ node: outer, frame });
      if (outer.type !== "AssignmentExpression" || !contains(outer.right, node)) return false;
      const root = accessPath(outer.left)?.root;
      const binding = root?.type === "Identifier" ? bindingOf(frame.file, root) : undefined;
      const isLocal = binding !== undefined && functionAround(binding.id) === functionAround(node);
      return !isLocal || (binding.kind === "parameter" && outer.left.type !== "Identifier");
    });
  return stops.some(({ ref }) => isKept(ref) || mentionsOf(ref).some(isKept));
}

function storesArguments(call: Ref<CallNode>): boolean {
  const operation = operationOf(call);
  const isKeyedRequest = operation !== undefined && keysOf(operation).length > 0;
  return STORES.test(calleeName(call.node) ?? "") && !isKeyedRequest && !/create(Hash|Hmac)\(/.test(sourceOf(call));
}

/** The other places that use the variable which `ref` names. */
function mentionsOf(ref: Ref): Ref[] {
  const node = unwrap(ref.node);
  const binding = node.type === "Identifier" ? bindingOf(ref.frame.file, node) : undefined;
  const isLocal = binding !== undefined && binding.scope !== ref.frame.file.ast;
  return (isLocal ? referencesTo(ref.frame.file, binding) : []).flatMap((other) =>
    other === node ? [] : refTo(other, ref),
  );
}

/** `function send(body, key = uuid()) { … return send(body, key); }` keeps its key when it tries again. */
function retriesByRecursion({ entry, stops }: KeyUse): boolean {
  const name = declaredName(entry.body.node);
  const selfCalls = callsIn(entry.body).filter((call) => name !== undefined && calleeName(call) === name);
  return stops.some(({ ref }) =>
    mentionsOf(ref).some(({ node }) => closest(node, (outer) => selfCalls.some((call) => call === outer))),
  );
}
