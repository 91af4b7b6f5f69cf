import { capitalised, wordsIn } from "../../catalog/words.ts";
import { handlersIn } from "../handlers/find.ts";
import { inputPathOf, type Handler } from "../handlers/handler.ts";
import { GIVES_LIST } from "../heuristics/accessors.ts";
import { ID_FIELD, VERSION_FIELD } from "../heuristics/fields.ts";
import { ONLY_ADDS_REMARKS } from "../heuristics/records.ts";
import { sitesNear } from "../model/nearby.ts";
import { valuesIn } from "../operations/api.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isOnFile, isRead, type KnownOperation } from "../operations/operation.ts";
import { addressOf, columnsOf, payloadOf, subjectOf } from "../operations/parts.ts";
import { changesOf, isConditional } from "../operations/written.ts";
import { canReach } from "../syntax/control.ts";
import { trace } from "../values/flow.ts";
import { remembered, type Frame, type Ref } from "../values/frame.ts";
import { actsIn, actsNear } from "./deciding-functions.ts";
import { sameStore } from "./relation.ts";
import { testsMoreThanIdentity } from "./still-holds.ts";
import { readsIn, type Act, type Read } from "./uses.ts";

/** A tool's read of one record, which it shows to the model. */
export interface Lookup extends Read {
  readonly tool: Handler;
  /** The tool's inputs that pick the record. */
  readonly ids: readonly string[];
}

/** A tool's write that the model decides from what another tool showed it, a turn or more before. */
export interface LoopWrite {
  readonly tool: Handler;
  readonly act: Act;
  readonly lookup: Lookup;
  /** The write changes the record itself. Otherwise it moves money on account of it. */
  readonly isSame: boolean;
  /** The tool's inputs that go into the write. */
  readonly inputs: readonly string[];
  /** It takes a version, has a condition, or reads the record again. */
  readonly isChecked: boolean;
}

export const loopWritesIn = (frame: Frame): LoopWrite[] => loopWritesOfFile({ node: frame.file.ast, frame });

const loopWritesOfFile = remembered(({ frame }: Ref) =>
  loopWritesAmong(handlersIn(frame).filter(({ spec }) => spec.kind === "tool")),
);

export function loopWritesAmong(tools: readonly Handler[]): LoopWrite[] {
  // One lookup stands for all that show the same kind of record by the same ids.
  const all = tools.flatMap(lookupsOf).reverse();
  const lookups = [...new Map(all.map((one) => [`${subjectOf(one.operation)} ${one.ids.join()}`, one])).values()];
  if (lookups.length === 0) return [];
  return tools.flatMap((tool) =>
    actsIn(tool.fn).flatMap((act): LoopWrite[] => {
      const write = act.operation;
      if (isOnFile(write) || isBookkeeping(write) || onlyAdds(write)) return [];
      const inputs = inputsIn(tool, [...addressOf(write), ...payloadOf(write)]);
      const same = lookups.find(({ operation }) => changes(write, operation));
      const lookup = same ?? (write.movesMoney ? lookups.find((one) => isAbout(inputs, one)) : undefined);
      if (!lookup || inputs.length === 0) return [];
      return [{ tool, act, lookup, isSame: same !== undefined, inputs, isChecked: isChecked(tool, act, lookup) }];
    }),
  );
}

function lookupsOf(tool: Handler): Lookup[] {
  return readsIn(tool.fn).flatMap((read) => {
    // Where one handler serves many tools, each branch is one.
    const changes = actsNear(tool.fn, read.site.call.node).filter(({ operation }) => !isBookkeeping(operation));
    const isOwnStep = changes.some(
      ({ site }) => canReach(read.site.end.node, site.call.node) || canReach(site.end.node, read.site.call.node),
    );
    const isNamed = !isOwnStep && !isOnFile(read.operation) && /\w/.test(subjectOf(read.operation));
    const ids = isNamed ? inputsIn(tool, addressOf(read.operation)) : [];
    const isList = GIVES_LIST.test(read.operation.label) || !picksOne(read.operation);
    return ids.some((id) => ID_FIELD.test(id)) && !isList ? [{ ...read, tool, ids }] : [];
  });
}

const picksOne = (read: KnownOperation): boolean => !read.known.request || /\*$/.test(subjectOf(read));

/** The names of the tool's inputs that the values are made from. */
export function inputsIn(tool: Handler, values: readonly Ref[]): string[] {
  const names = new Set<string>();
  for (const value of values) {
    trace(value, (origin) => {
      const name = inputPathOf(tool, origin)?.findLast((part) => !/^(toString|trim)$/.test(part));
      if (name !== undefined) names.add(name);
      return true;
    });
  }
  return [...names];
}

function onlyAdds(write: KnownOperation): boolean {
  const all = changesOf(write);
  return (
    write.known.spec.adds === true ||
    (write.does === "update" && all.length > 0 && all.every(({ isRelative }) => isRelative))
  );
}

function changes(write: KnownOperation, read: KnownOperation): boolean {
  if (!sameStore(read, write)) return false;
  const [shown, written] = [subjectOf(read), subjectOf(write)];
  if (write.does !== "create") return shown === written;
  // `POST /orders/7/cancel` changes what `GET /orders/7` gave. `POST /orders/7/items` adds something new.
  const action = write.known.request && written.startsWith(`${shown}/`) ? written.slice(shown.length + 1) : "";
  return /^[\w-]*[^s/]$/.test(action) && !ONLY_ADDS_REMARKS.test(action);
}

/** `order` for the table `orders` and for the route `/v1/orders/*`. */
export const nounOf = (read: KnownOperation): string =>
  wordsIn(
    subjectOf(read)
      .match(/[a-z][\w-]*/gi)
      ?.at(-1) ?? "record",
  )
    .map((word, at) => (at === 0 ? word : capitalised(word)))
    .join("")
    .replace(/ies$/, "y")
    .replace(/(?<![su])s$/, "");

/** The write tool's name for an id that the read tool takes. */
export function counterpartOf(id: string, { operation }: Read, inputs: readonly string[]): string | undefined {
  const plain = (name: string): string => wordsIn(name).join("");
  const noun = plain(nounOf(operation));
  const names = [plain(id), ...([`${noun}id`, "id"].includes(plain(id)) ? [`${noun}id`, noun, "id"] : [])];
  return names.map((name) => inputs.find((input) => plain(input) === name)).find((input) => input !== undefined);
}

const isAbout = (inputs: readonly string[], lookup: Lookup): boolean =>
  lookup.ids.every((id) => (counterpartOf(id, lookup, inputs) ?? "id") !== "id");

function isChecked(tool: Handler, { site, operation }: Act, lookup: Lookup): boolean {
  const readsAgain = sitesNear(tool.fn, site.call.node).some(
    ({ end, operations }) =>
      canReach(end.node, site.call.node) &&
      operations.some((one) => isRead(one) && subjectOf(one) === subjectOf(lookup.operation)),
  );
  const sent = inputsIn(tool, [...addressOf(operation), ...valuesIn(operation.known.api, ["*"])]);
  return (
    readsAgain ||
    isConditional(operation) ||
    testsMoreThanIdentity(lookup.operation, operation) ||
    [...sent, ...columnsOf(operation)].some((name) => VERSION_FIELD.test(name))
  );
}
