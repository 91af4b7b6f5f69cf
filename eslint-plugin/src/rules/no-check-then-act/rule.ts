import { racesIn, type Race } from "../../analysis/decisions/check-then-act.ts";
import { isLimit } from "../../analysis/decisions/check.ts";
import { consequenceOf } from "../../analysis/model/consequence.ts";
import { calleeName, dottedCalleeName, isCall, startOf, unwrap } from "../../analysis/syntax/nodes.ts";
import { placeOf, refTo } from "../../analysis/values/frame.ts";
import { holdLock } from "../../fixes/decisions/hold-lock.ts";
import { canRepairAt } from "../../fixes/decisions/other-writers.ts";
import { offer } from "../../fixes/fix.ts";
import { REFUSALS, refuse } from "../../fixes/refusals.ts";
import { chain, link, quote, quoteCode } from "../chain.ts";
import { linkToRunner, linksFrom, linksTo, nameOf } from "../decision-words.ts";
import type { Finding, Rule } from "../rule.ts";
import { memoryRacesIn } from "./in-memory.ts";
import type { MemoryRace } from "./memory-race.ts";
import { splitClaimsIn, type SplitClaim } from "./own-stores.ts";
import { protectCheck } from "./protect-check.ts";

export const noCheckThenAct: Rule = {
  name: "no-check-then-act",
  family: "decisions",
  level: "error",
  description: "Disallow a test of a limit or of “already done?” that is not atomic with the act it allows",
  summary: {
    reports: "A limit or “already done?” test that two runs can both pass",
    repair: "A lock",
  },
  messages: {
    limit:
      "Two runs can both pass the test {{test}} before either gets to {{write}}, and together go past the limit. Put the test into the write, or hold a lock over both.",
    sendThenMark:
      "{{effect}} runs before {{write}} marks it as done, so a second run, or a retry after a crash between the two, does it again. Claim the work with a conditional write first, or give the act a key.",
    markThenSend:
      "Two runs can both pass {{test}} before either gets to {{write}}, so {{effect}} happens twice. Make that write conditional, and go on only if it matched.",
    inMemory:
      "{{variable}} changes only after {{effect}} has finished, so calls that run at once all pass the test {{test}} and all act. Change it before the `await`, or hold a lock over both.",
    busy: "{{variable}} is set only after {{effect}} has finished, so two runs can both pass the test {{test}} and both do the work. Set it before the first `await`.",
    twin: "Calls that miss {{variable}} while {{effect}} is under way each make an object of their own, and only the last is kept. Store the promise before the `await`, or look again after it.",
    splitClaim:
      "Two runs can both pass {{test}} before either gets to {{write}}, so both do the work. Claim it in one step that only one run can win, such as a set-if-absent or a conditional update.",
    taken:
      "Two runs can both pass {{test}} before either gets to {{write}}, so both take the record and the later one wins. Make that write conditional, and go on only if it matched.",
    absent:
      "Two runs can both find nothing in {{read}} before either gets to {{write}}, and both add a record. Let a constraint refuse the second, or hold a lock over both.",
  },
  check(facts, preset) {
    const isWanted = ({ isDoubtful }: { isDoubtful: boolean }): boolean => preset === "strict" || !isDoubtful;
    const races = facts.answer(racesIn).filter(isWanted);
    const claims = facts.answer(splitClaimsIn).filter(({ at }) => races.every((race) => race.at.node !== at.node));
    return [
      ...races.map(findingFor),
      ...facts.answer(memoryRacesIn).filter(isWanted).map(findingInMemory),
      ...claims.filter(isWanted).map(findingInOwnStore),
    ];
  },
};

function messageFor(race: Race): string {
  const { effect, mark } = race;
  if (isLimit(race)) return "limit";
  if (race.asks === "free") return "taken";
  if (!effect) return "absent";
  return startOf(effect.site.call.node) < startOf(mark.site.call.node) ? "sendThenMark" : "markThenSend";
}

function findingFor(race: Race): Finding {
  const { body, read, gate, mark, effect, pause, handler } = race;
  const place = placeOf(race.at);
  return {
    messageId: messageFor(race),
    consequence: consequenceOf((effect ?? mark).operation, handler),
    data: {
      read: nameOf(read),
      test: gate ? quoteCode(gate.test) : `the filter of ${nameOf(read)}`,
      write: nameOf(mark),
      effect: effect ? nameOf(effect) : "",
    },
    place,
    related: chain(place, [
      ...linksFrom(handler, mark),
      ...linksTo(read, "Both runs read the same state here."),
      gate && link(gate.test, "Both pass this test."),
      pause && link(pause.site.call, `Time passes in ${nameOf(pause)}.`),
      ...(effect ? linksTo(effect, "Both act.") : []),
      ...linksTo(mark, "Only this write changes what the test sees."),
    ]),
    repair: () => {
      const atWrite =
        pause?.site === mark.site
          ? refuse("pauseInHelper")
          : canRepairAt(race.at, mark, body)
            ? protectCheck({ ...race, at: mark.site.call })
            : refuse("otherFile");
      const locked = holdLock(race.at.frame, race);
      // The lock changes no answer, so it is the safe one of the two.
      const isLockNearer = locked.refused === REFUSALS.noStore || atWrite.refused === REFUSALS.otherFile;
      return offer([...locked.fixes, ...atWrite.fixes], isLockNearer ? locked : atWrite);
    },
  };
}

function findingInMemory({ kind, handler, state, test, wait, at }: MemoryRace): Finding {
  const place = placeOf(at);
  const awaited = unwrap(wait.node);
  return {
    messageId: kind === "once" ? "inMemory" : kind,
    data: {
      variable: quoteCode(refTo(state, at)),
      test: quoteCode(test),
      effect: isCall(awaited) ? quote(calleeName(awaited) ?? "") : quoteCode(wait),
    },
    place,
    related: chain(place, [
      linkToRunner(handler),
      link(test, "Each call passes this test."),
      link(wait, "Other calls run while this one waits."),
    ]),
    repair: () => refuse("inMemory"),
  };
}

function findingInOwnStore({ handler, read, write, test, work, at }: SplitClaim): Finding {
  const place = placeOf(at);
  return {
    messageId: work ? "splitClaim" : "limit",
    data: { test: quoteCode(test), write: quote(dottedCalleeName(write.node)) },
    place,
    related: chain(place, [
      linkToRunner(handler),
      link(read, "Both runs read the same state here."),
      link(test, "Both pass this test."),
      work && link(work, "Both do this."),
    ]),
    repair: () => refuse("ownStore"),
  };
}
