import { dirname, relative, sep } from "node:path";
import type { Facts } from "../analysis/facts.ts";
import type { Place } from "../analysis/source.ts";
import { argumentsOf, endOf, isFunction, startOf } from "../analysis/syntax/nodes.ts";
import { placeOf, type Frame } from "../analysis/values/frame.ts";
import type { Runner } from "../analysis/handlers/above.ts";
import { stakesOf } from "../inventory/stakes.ts";
import type { Held } from "../project/baseline.ts";
import { realPath } from "../project/paths.ts";
import { quote } from "../rules/chain.ts";
import type { Finding, RelatedPlace } from "../rules/rule.ts";
import { fingerprintsOf, idMaker, wordsAt } from "./fingerprint.ts";

/** A finding as the effects that are at fault, and the handlers that reach them. Plain data. */
export interface Reach {
  /** Never empty: a finding about no effect has one with no label. */
  readonly effects: readonly { readonly id: string; readonly label: string | null }[];
  readonly handlers: readonly ReachingHandler[];
}

export interface ReachingHandler {
  /** Such as `tool refund`. */
  readonly name: string;
  /** From the folder of the finding's file, with forward slashes. Absent in that file itself. */
  readonly file?: string;
}

export interface Identified {
  readonly finding: Finding;
  /** See `fingerprintsOf`. */
  readonly id: string;
  readonly isInBaseline: boolean;
  /** Only where it was asked for. */
  readonly reach?: Reach;
}

/** As a baseline spells it. */
export const handlerText = ({ name, file }: ReachingHandler): string => (file ? `${name} in ${file}` : name);

const ownFrame = (frame: Frame): Frame => frame;

/** One rule's findings in one file, each with its id, and with whether the baseline holds all that it stands for. */
export function identified(
  ruleName: string,
  findings: readonly Finding[],
  facts: Facts,
  { held, withReach }: { readonly held: Held | undefined; readonly withReach?: boolean },
): Identified[] {
  if (findings.length === 0) return [];
  const ids = fingerprintsOf(
    ruleName,
    findings.map(({ place }) => place),
  );
  // Looking for callers takes time, which most runs need not spend.
  const isNeeded = withReach || held?.rulesWithEffects.has(ruleName);
  const traces = isNeeded ? traced(ruleName, findings, facts.answer(ownFrame)) : undefined;
  return findings.map((finding, at) => {
    const [id, trace] = [ids[at] ?? "", traces?.get(finding)];
    const news = held && trace && newsIn(trace, held);
    const isInBaseline = !!held?.places.has(id) || news?.length === 0;
    const related = [...finding.related, ...(isInBaseline ? [] : (news ?? []))];
    return { finding: { ...finding, related }, id, isInBaseline, ...(withReach && trace && { reach: plain(trace) }) };
  });
}

interface Trace extends Reach {
  readonly effects: readonly (Reach["effects"][number] & { readonly place: Place })[];
  readonly handlers: readonly (ReachingHandler & { readonly place: Place })[];
}

const plain = ({ effects, handlers }: Trace): Reach => ({
  effects: effects.map(({ id, label }) => ({ id, label })),
  handlers: handlers.map(({ name, file }) => ({ name, file })),
});

function traced(ruleName: string, findings: readonly Finding[], frame: Frame): Map<Finding, Trace> {
  const idsAt = idMaker(ruleName);
  const inTextOrder = findings.toSorted((a, b) => a.place.start - b.place.start);
  return new Map(
    inTextOrder.map((finding) => {
      const { place } = finding;
      const { effects, runners } = stakesOf(finding, frame);
      const idOf = idsAt(place);
      const named = effects.map(({ label, call }) => {
        // Every random key reads the same: only the call around it tells two apart.
        const holdsMark =
          call.frame.file === place.file &&
          argumentsOf(call.node).some(
            (node) => !isFunction(node) && startOf(node) <= place.start && place.end <= endOf(node),
          );
        return { id: idOf(label, holdsMark ? wordsAt(placeOf(call)) : []), label, place: placeOf(call) };
      });
      const none = named.length > 0 ? [] : [{ id: idOf(null, []), label: null, place }];
      return [finding, { effects: [...named, ...none], handlers: namesOf(runners, place) }];
    }),
  );
}

/** Handlers of one name in one file are numbered. */
function namesOf(runners: readonly Runner[], { file: own }: Place): Trace["handlers"] {
  const namesakes = new Map<string, Set<unknown>>();
  return runners.flatMap(({ handler, branch }) => {
    const place = placeOf(handler.declaration);
    const way = place.file === own ? undefined : relative(dirname(realPath(own.path)), place.file.path);
    const file = way?.replaceAll(sep, "/").normalize();
    const name = [handler.spec.kind, handler.name, branch].filter(Boolean).join(" ");
    const known = namesakes.get(handlerText({ name, file })) ?? new Set();
    if (known.has(handler.fn.node)) return [];
    namesakes.set(handlerText({ name, file }), known.add(handler.fn.node));
    return { name: known.size > 1 ? `${name} #${known.size}` : name, file, place };
  });
}

/** What has been added to an accepted finding, as steps of its chain. Undefined if nothing of it is accepted. */
function newsIn({ effects, handlers }: Trace, held: Held): RelatedPlace[] | undefined {
  const accepted = effects.flatMap(({ id }) => held.effects.get(id) ?? []);
  if (accepted.length === 0) return undefined;
  const isNew = (handler: ReachingHandler): boolean => accepted.some((known) => !known.has(handlerText(handler)));
  return [
    ...effects
      .filter(({ id }) => !held.effects.has(id))
      .map(({ label, place }) => ({
        ...place,
        message: `New since the baseline: ${quote(label ?? "")} is at stake too.`,
      })),
    ...handlers
      .filter(isNew)
      .map(({ name, place }) => ({ ...place, message: `New since the baseline: ${quote(name)} leads here too.` })),
  ];
}
