import { basename } from "node:path";
import { realPath } from "../project/paths.ts";
import type { FilePlan } from "./fix-plan.ts";
import { replaceFile } from "./replace-file.ts";

/** Writes the changes. Files that a fix ties together are all written, or all left as they were. */
export function carryOut(plans: readonly FilePlan[]): FilePlan[] {
  const failures = new Map(tiedTogether(plans).flatMap(writeAll));
  return plans.map((plan) => {
    const failure = failures.get(plan);
    // What would have remained has the positions of a text that was never written.
    const remaining = { ...plan.remaining, messages: [] };
    return failure ? { ...plan, change: undefined, applied: [], remaining, failure } : plan;
  });
}

/** In each group a helper comes before its callers: its new parameter does no harm if the process is killed there. */
function tiedTogether(plans: readonly FilePlan[]): FilePlan[][] {
  const groups = new Map(plans.map((plan) => [plan.realPath, [plan]]));
  const editedFor = ({ realPath: own, applied }: FilePlan): string[] =>
    applied.flatMap(({ files }) => files.map(({ file }) => realPath(file.path))).filter((path) => path !== own);
  const helpers = new Set(plans.flatMap(editedFor));
  for (const plan of plans.filter(({ applied }) => applied.length > 0)) {
    // A fix may use the parameter that another file's fix has given to their helper.
    const paths = [...editedFor(plan), ...plan.imports.filter((path) => helpers.has(path)), plan.realPath];
    const group = [...new Set(paths.flatMap((path) => groups.get(path) ?? []))];
    for (const member of group) groups.set(member.realPath, group);
  }
  return [...new Set(groups.values())];
}

/** Gives each file's failure, if any has one. */
function writeAll(group: readonly FilePlan[]): [FilePlan, string][] {
  for (const [at, plan] of group.entries()) {
    const failure = plan.change && replaceFile(plan.path, plan.change.before, plan.change.after);
    if (!failure) continue;
    const tied = `It is fixed together with \`${basename(plan.path)}\`. ${failure}`;
    return group.map((other, otherAt) => {
      const stuck = otherAt < at && other.change && replaceFile(other.path, other.change.after, other.change.before);
      return [other, other === plan ? failure : stuck ? `${tied} Its own change could not be undone. ${stuck}` : tied];
    });
  }
  return [];
}
