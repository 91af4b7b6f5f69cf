import assert from "node:assert/strict";
import { assertReports, findings, lineOf } from "../samples.ts";

/**
 * One test for each faulty program. Each repair is a list of texts to find and what to put in their place,
 * and must leave nothing for any rule to report, but for a harmful repeat that the program had all along.
 */
export function itTellsApart(rule, programs) {
  for (const [title, [faulty, ...repairs]] of Object.entries(programs)) {
    it(title, () => assertReports(rule, faulty));
    repairs.forEach((edits, at) => {
      it(`${title}: repair ${at + 1}`, () => {
        let text = faulty;
        for (let next = 0; next < edits.length; next += 2) {
          assert.ok(text.includes(edits[next]), edits[next]);
          text = text.replace(edits[next], () => edits[next + 1]);
        }
        const left = findings(undefined, text)
          .filter(({ messageId }) => rule === "require-idempotency-key" || !/^(noSlot|ownStore)$/.test(messageId))
          .map(({ place, messageId }) => `${lineOf(place)} ${messageId}`);
        assert.deepEqual(left, []);
      });
    });
  }
}
