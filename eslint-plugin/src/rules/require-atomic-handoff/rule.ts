import type { FileAccess } from "../../analysis/handoffs/file-accesses.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { refuse } from "../../fixes/refusals.ts";
import { chain, link, quote } from "../chain.ts";
import type { Finding, Rule } from "../rule.ts";
import { tornWritesIn, type TornWrite } from "./torn-writes.ts";
import { writeAtomically } from "./write-atomically.ts";

export const requireAtomicHandoff: Rule = {
  name: "require-atomic-handoff",
  family: "handoffs",
  level: "warn",
  description: "Require state that is handed on through a file to be replaced in one step",
  summary: { reports: "State for another process, written in place", repair: "`writeFileAtomic`" },
  messages: {
    inPlace:
      "This writes {{file}} in place, so a reader at that moment, or the next run after a crash, finds it empty or cut short. Write a temporary file and rename it.",
    sharedName:
      "Every writer of {{file}} uses the same temporary name, so two at once can mix their content or take each other's file. Give each write a name of its own.",
  },
  check: (facts, preset) =>
    facts
      .answer(tornWritesIn)
      .filter(({ isDoubtful }) => preset === "strict" || !isDoubtful)
      .map(findingFor),
};

export const describeFile = ({ path: { name } }: FileAccess): string =>
  /\w/.test(name) ? quote(name) : "a state file";

function findingFor(torn: TornWrite): Finding {
  const { write, rename, reader } = torn;
  const place = placeOf(torn.at);
  return {
    messageId: rename ? "sharedName" : "inPlace",
    consequence: "file",
    data: { file: describeFile(torn.target) },
    place,
    related: chain(place, [
      link(write.call, "The file is emptied first, and then filled."),
      rename && link(rename.call, "Whatever is under that name by now is put in place."),
      reader && link(reader.operation.call, "It is read again here."),
    ]),
    repair: () => (write.call.frame.file === place.file ? writeAtomically(torn) : refuse("otherFile")),
  };
}
