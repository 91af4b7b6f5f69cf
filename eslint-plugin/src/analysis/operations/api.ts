import { SDKS } from "../../catalog/all.ts";
import { byName } from "../../catalog/by-name.ts";
import { sdksOfGlobal, sdksOfPackage } from "../../catalog/index.ts";
import { BUILT_IN_GLOBAL } from "../../catalog/platform.ts";
import type { Slot } from "../../catalog/slots.ts";
import type { Sdk } from "../../catalog/types.ts";
import { AROUND_CLIENT_NAME } from "../heuristics/calls.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  calleeName,
  calleeOf,
  continuesPromise,
  memberName,
  withoutCasts,
} from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { refTo, remembered, type Ref } from "../values/frame.ts";
import { INSTANCE, isCallStep, namesIn, type Origin, type Path } from "../values/origin.ts";
import { calleesOf, resolve, select } from "../values/resolve.ts";

/** A call of something outside the user's code, as the catalog sees it. */
export interface ApiCall {
  /** The call whose arguments say what is done. For AWS's `send(new Command(…))`, the `new`. */
  readonly call: Ref<CallNode>;
  /** From the import to the method, calls included. */
  readonly path: Path;
  /** The names on that path, joined by dots. */
  readonly dotted: string;
  /** The SDKs that it was traced to, or else that its client is named after. */
  readonly sdks: readonly Sdk[];
  readonly isTraced: boolean;
}

export const dottedNames = (names: readonly string[]): string => names.filter((name) => name !== INSTANCE).join(".");

export function sdksOf(origin: Origin): readonly Sdk[] {
  return origin.kind === "package"
    ? sdksOfPackage(origin.name)
    : origin.kind === "global"
      ? sdksOfGlobal(origin.name)
      : [];
}

/** The names that the catalog's patterns are tested against. A package's own name is not among them. */
export function namesOf(origin: Origin): string[] {
  const names = namesIn(origin.path);
  if (origin.kind !== "package") return "name" in origin ? [origin.name, ...names] : names;
  // What `require` gives, where it is called or constructed, is what an import calls `default`.
  const [first = INSTANCE] = origin.path;
  return first === INSTANCE || isCallStep(first) ? ["default", ...names] : names;
}

export const tracedCalls = (call: Ref<CallNode>, origins: readonly Origin[]): ApiCall[] =>
  origins.flatMap((origin): ApiCall[] => {
    const sdks = sdksOf(origin);
    return sdks.length > 0
      ? [{ call, path: origin.path, dotted: dottedNames(namesOf(origin)), sdks, isTraced: true }]
      : [];
  });

export const apiCallsAt = remembered((call: Ref<CallNode>): ApiCall[] => {
  const command = commandSentBy(call);
  if (command) return [command];
  const origins = calleesOf(call);
  const traced = tracedCalls(call, origins);
  if (traced.length > 0 || origins.some(({ kind }) => kind === "expression")) return traced;

  const written = accessPath(calleeOf(call.node))?.names ?? [];
  return origins.flatMap((origin): ApiCall[] => {
    if (origin.kind === "absent" || (origin.kind === "global" && BUILT_IN_GLOBAL.test(origin.name))) return [];
    const names = namesOf(origin);
    return [names, ...(written.length > 0 ? [written] : [])].map((spelling) => {
      return { call, path: origin.path, dotted: dottedNames(spelling), sdks: sdksNamedIn(spelling), isTraced: false };
    });
  });
});

/** The request object in `client.send(new PutObjectCommand(…))` and `fetch(new Request(…))`. */
function commandSentBy(call: Ref<CallNode>): ApiCall | undefined {
  const [name, [argument, options]] = [calleeName(call.node), argumentsOf(call.node)];
  if (!argument || (name !== "send" && (name !== "fetch" || options))) return undefined;
  for (const origin of resolve(refTo(argument, call))) {
    const [dotted, construction] = [dottedNames(namesOf(origin)), origin.path.at(-1)];
    if (!/Command$|^Request$/.test(dotted) || !isCallStep(construction)) continue;
    return { call: construction, path: origin.path.slice(0, -1), dotted, sdks: sdksOf(origin), isTraced: true };
  }
  return undefined;
}

const sdksCalled = byName((name): readonly Sdk[] => {
  const plain = name.replace(new RegExp(AROUND_CLIENT_NAME, "g"), "");
  return SDKS.filter(({ clientNames }) => clientNames?.test(name) || clientNames?.test(plain));
});

function sdksNamedIn(names: readonly string[]): readonly Sdk[] {
  // A function such as `fetch` is its own client.
  const clients = /^fetch/.test(names.at(-1) ?? "") ? names : names.slice(0, -1);
  for (const name of [...clients, clients.slice(-2).join(".")]) {
    const sdks = sdksCalled(name);
    if (sdks.length > 0) return sdks;
  }
  return [];
}

export interface Link {
  readonly name: string;
  readonly call: Ref<CallNode>;
}

/** The calls written after this one in a chain, like the `.set(…).where(…)` after `update(…)`. */
export function linksAfter(call: Ref<CallNode>): Link[] {
  let outer: Node = call.node;
  while (outer.parent && withoutCasts(outer.parent) === call.node) outer = outer.parent;
  const member = outer.parent;
  const next = member?.type === "MemberExpression" && member.object === outer ? callOn(member) : undefined;
  if (!next || member?.type !== "MemberExpression") return [];
  const link = { name: memberName(member) ?? "", call: refTo(next, call) };
  return continuesPromise(link.name) ? [] : [link, ...linksAfter(link.call)];
}

/** Every call in the chain, from the client's construction to the last link. */
export function linksOf({ path, call }: ApiCall): Link[] {
  const steps = [...path, call];
  const before = steps.flatMap((step, at): Link[] => {
    const previous = steps[at - 1];
    return isCallStep(step)
      ? [{ name: typeof previous === "string" && previous !== INSTANCE ? previous : "", call: step }]
      : [];
  });
  return [...before, ...linksAfter(call)];
}

interface SlotParts {
  readonly wanted: readonly string[] | undefined;
  readonly index: string;
  readonly members: readonly string[];
}

const slotParts = new Map<Slot, SlotParts>();

function partsOfSlot(slot: Slot): SlotParts {
  let parts = slotParts.get(slot);
  if (!parts) {
    const [place = "", linkNames] = slot.split(":").reverse();
    const [index = "", ...members] = place.split(".");
    slotParts.set(slot, (parts = { wanted: linkNames?.split("|"), index, members }));
  }
  return parts;
}

/** The arguments that a slot starts from, and the members that lead on from them. */
export function slotArguments(api: ApiCall, slot: Slot): { values: Ref[]; members: readonly string[] } {
  const { wanted, index, members } = partsOfSlot(slot);
  const calls = wanted ? linksOf(api).flatMap((link) => (wanted.includes(link.name) ? link.call : [])) : [api.call];
  const values = calls.flatMap((call) => {
    const all = argumentsOf(call.node);
    return (index === "*" ? all : [all.at(Number(index))]).flatMap((node) => (node ? refTo(node, call) : []));
  });
  return { values, members };
}

/** The expressions that fill the slots. */
export function valuesIn(api: ApiCall, slots: readonly Slot[] | undefined, ...members: Path): Ref[] {
  return (slots ?? []).flatMap((slot) => {
    if (slot === "^") return [];
    const start = slotArguments(api, slot);
    return start.values.flatMap((value) => select(value, [...start.members, ...members]));
  });
}
