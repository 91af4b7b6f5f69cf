import { inJob, inTool, POST, SLACK } from "./effects.ts";
import { itReports } from "./samples.ts";

const RULE = "require-idempotency-key";
const HEAD = `${SLACK} import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient();`;
const SEND = `await ${POST};`;
const REPORTED = `${SEND} // <- noSlot\n`;
const tool = (body, head = "") => inTool(`${HEAD} ${head}`, body);
const FIND = `const draft = await prisma.draft.findUnique({ where: { id } });`;
const update = (data) => `await prisma.draft.update({ where: { id }, data: ${data} });`;

describe("a run that stops its own repeat", () => {
  describe("needs no key", () =>
    itReports(RULE, {
      "when it deletes what it needs": tool(
        `${FIND} if (!draft) return; ${SEND} await prisma.draft.delete({ where: { id } });`,
      ),
      "when it ends the state that it needs": tool(
        `${FIND} if (draft.stage !== "open") return; ${update(`{ stage: "gone" }`)} ${SEND}`,
      ),
      "when it empties the list that it needs": tool(
        `${FIND} if (draft.lines.length === 0) return; ${SEND} ${update("{ lines: [] }")}`,
      ),
      "when it takes a token out of a map": tool(
        `const entry = take(id); if (!entry) return; ${SEND}`,
        `const open = new Map(); function take(id) { const entry = open.get(id); open.delete(id); return entry; }`,
      ),
      "when a row with the event's id goes in first": inJob(
        HEAD,
        `await prisma.processedEvent.create({ data: { id } }); ${SEND}`,
      ),
      "when it finds its own row, by a test that guards against null": tool(
        `const found = await prisma.order.findMany({ where: { buyer: id } });
         if (found && found.length > 0) return;
         await prisma.order.create({ data: { buyer: id } });`,
      ),
    }));

  describe("is not", () =>
    itReports(RULE, {
      "one that changes another field": tool(
        `${FIND} if (draft.stage !== "open") return; ${update(`{ note: "gone" }`)} ${REPORTED}`,
      ),
      "one that writes the state which it needs": tool(
        `${FIND} if (draft.stage !== "open") return; ${update(`{ stage: "open" }`)} ${REPORTED}`,
      ),
      "one that needs its record only in one branch": tool(
        `if (cents) { ${FIND} if (!draft) return; } ${REPORTED} await prisma.draft.delete({ where: { id } });`,
      ),
      "one that deletes something else": tool(
        `${FIND} if (!draft) return; ${REPORTED} await prisma.note.delete({ where: { id } });`,
      ),
      "one that deletes only after a failure": tool(
        `${FIND} if (!draft) return; try { ${REPORTED} } catch { await prisma.draft.delete({ where: { id } }); }`,
      ),
      "one that leaves the token in its map": tool(
        `const entry = find(id); if (!entry) return; ${REPORTED}`,
        `const open = new Map(); const find = (id) => open.get(id);`,
      ),
      "one that looks at a list which it never writes": tool(
        `if (await prisma.blocked.findFirst({ where: { id } })) return; ${REPORTED}`,
      ),
      "one whose request has a constant that is named like an id": tool(
        `await fetch("https://x.test/bookings", { method: "POST", body: JSON.stringify({ id_of: id, source_id: "web" }) }); // <- noSlot`,
      ),
    }));
});

describe("a booking that looks at its slot first", () => {
  const booking = (test, mark = "") =>
    tool(
      `if (${test}) return { ok: false };
       await prisma.booking.create({ data: { startsAt: id } });${mark}`,
      `async function fits(startsAt) { return (await prisma.booking.findMany({ where: { startsAt } })).every(() => false); }
       const taken = (startsAt) => prisma.booking.count({ where: { startsAt } });`,
    );
  itReports(RULE, {
    "finds its own booking there, whatever the test is called": booking("!(await fits(id))"),
    "unless the slot has room for several": booking("(await taken(id)) >= 8", " // <- ownStore"),
  });
});
