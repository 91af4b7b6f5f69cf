import { counterpartOf, inputsIn, nounOf, type Lookup } from "../../analysis/decisions/tool-loop.ts";
import { usesOf } from "../../analysis/decisions/uses.ts";
import { branchAt } from "../../analysis/handlers/branches.ts";
import { VERSIONS } from "../../analysis/heuristics/rows.ts";
import { changesOf } from "../../analysis/operations/written.ts";
import { isAwaited, statementAround } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import { ancestorsOf, contains, functionAround, isLoop } from "../../analysis/syntax/nodes.ts";
import { sameRef, sourceOf } from "../../analysis/values/frame.ts";
import { factsOfDialect } from "../../catalog/queries.ts";
import { ownerName } from "../../fixes/action-name.ts";
import { declaredKind } from "../../fixes/decisions/columns.ts";
import { staleError, throwIfMissed } from "../../fixes/decisions/conflict-check.ts";
import {
  comparesReliably,
  isRepeatable,
  observationCode,
  readCodeAt,
  wholeDataOf,
} from "../../fixes/decisions/observe.ts";
import { addConditions, exitOnMiss } from "../../fixes/decisions/precondition.ts";
import { needNothingDone } from "../../fixes/decisions/refusal.ts";
import { withContinuations } from "../../fixes/edit/callback.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import type { Description, Repair } from "../../fixes/fix.ts";
import { refuse } from "../../fixes/refusals.ts";
import { addInput, inputCode, showVersion } from "./tool-edits.ts";
import type { BlindWrite } from "./tool-sets.ts";

const TITLE = "Pass the version from the read tool to the write";
const NEW_INPUT = "The tool gains a required input, so a call without a read before it is refused.";

/** A version that the model makes up matches nothing, so the write is refused and never misapplied. */
export function passVersion(write: BlindWrite): Repair {
  const { tool, lookup, act, at } = write;
  const isPlain = at === act.site.call && lookup.tool !== tool && lookup.site.call.frame === at.frame;
  if (!isPlain || branchAt(tool, at) || ancestorsOf(at.node, tool.fn.node).some(isLoop))
    return refuse("toolInBranches");
  const by = (repair: typeof byColumn): Repair =>
    attempt(at.frame, (rewrite) => {
      needNothingDone(tool.fn, at.node);
      return repair(rewrite, write);
    });
  const versioned = by(byColumn);
  return versioned.refused ? by(byFingerprint) : versioned;
}

const sourceNote = ({ tool }: Lookup, name: string): string =>
  `The ${name} that ${tool.name ?? "the read tool"} last returned. Copy it exactly, and never guess it.`;

/** The record has a version, which the read tool already shows. */
function byColumn(rewrite: Rewrite, { tool, act, lookup, isSame }: BlindWrite): Description {
  const { operation: write, site } = act;
  need(
    isSame && write.does === "update" && sameRef(write.call, site.call) && isAwaited(write.end.node),
    "noPrecondition",
  );
  const query = lookup.operation.known.statement?.text ?? sourceOf(lookup.operation.end);
  need(sameRef(lookup.operation.call, lookup.site.call) && !/join| as /i.test(query), "joined");
  const selected = query.split(/\bwhere\b(?! ?[:(])/i)[0] ?? "";
  const name = VERSIONS.find(
    (one) => declaredKind(lookup, one) === "integer" || new RegExp(`\\b${one}\\b`).test(selected),
  );
  const shown = usesOf(lookup.tool.fn, lookup, returnedBy(rewrite.file, lookup.tool.fn.node), false);
  need(
    name &&
      shown.some(
        ({ field, node, path }) => field === name || (field === undefined && node && !path.includes("length")),
      ),
    "noToken",
  );
  const change = changesOf(write).find((one) => one.name === name);
  need(!change || change.isRelative, "noToken");

  const old = addInput(rewrite, tool, name, "number().int()", sourceNote(lookup, name), write.call.node);
  const [action, noun] = [ownerName(site.call, tool), nounOf(lookup.operation)];
  const exit = factsOfDialect(write.known.sdk).tellsOnlyWith ? undefined : exitOnMiss(write.end.node);
  const isCounted = addConditions(rewrite, write, [{ name, old, nullness: "never", needsBump: !change }]) === "counts";
  const unsafe = `${NEW_INPUT} Every other writer must raise \`${name}\` too.`;
  if (!isCounted || !exit || exit.type === "BlockStatement") {
    if (isCounted) throwIfMissed(rewrite, write, action, noun);
    return { title: TITLE, unsafe };
  }
  // "No such order" would now be untrue: the model has its version, so the record was there.
  rewrite.replace(exit, `throw ${staleError(rewrite, exit, action, noun)}${rewrite.style.semicolon}`);
  return {
    title: TITLE,
    unsafe: `${unsafe} A \`StaleDecisionError\` replaces the answer for "no row matched", which now mostly means "changed".`,
  };
}

/** The read tool also shows a fingerprint of what it read, and the write tool reads again to compare. */
function byFingerprint(rewrite: Rewrite, { tool, act, lookup, inputs }: BlindWrite): Description {
  const write = act.site.call.node;
  const statement = statementAround(write);
  need(isRepeatable(lookup), "noSecondRead");
  need(comparesReliably(lookup, undefined), "unsteadyRead");
  need(
    functionAround(write) === tool.fn.node && tool.fn.node.async && contains(tool.fn.node.body, statement),
    "notAsync",
  );
  const noun = nounOf(lookup.operation);
  const [name, options] = [`${noun}Version`, wholeDataOf(rewrite, lookup)];
  showVersion(rewrite, lookup, noun, name, options);

  const read = readCodeAt(rewrite, lookup.tool.fn, withContinuations(lookup.site.end.node), write, (value) => {
    const [id, ...others] = inputsIn(lookup.tool, [value]);
    const own = id !== undefined && others.length === 0 ? counterpartOf(id, lookup, inputs) : undefined;
    need(own, "readElsewhere");
    return inputCode(rewrite, tool, own, write);
  });
  const given = addInput(rewrite, tool, name, "string()", sourceNote(lookup, name), write);
  const now = rewrite.freshName(`${noun}Now`, write);
  rewrite.addBefore(statement, observationCode(rewrite, write, { name: now, label: noun, read, options }));
  rewrite.addBefore(
    statement,
    `if (${now}.version !== ${given}) throw ${staleError(rewrite, write, ownerName(act.site.call, tool), noun)}`,
  );
  return {
    title: TITLE,
    unsafe: `${NEW_INPUT} Any change to the record since then refuses it too, with a \`StaleDecisionError\`.`,
  };
}
