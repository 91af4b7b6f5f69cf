import { PG } from "./outcome-samples.ts";
import { assertHolds, fixed, itReports } from "./samples.ts";

const PRISMA = `import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient();`;
const plain = (body) => `${PRISMA}\nexport async function run(id, amount) {\n${body}\n}`;

describe("a race in a function that no handler is seen to run", () => {
  const spending = (column, mark) =>
    plain(`const account = await prisma.account.findUniqueOrThrow({ where: { id } });
      if (account.${column} < amount) throw new Error();
      await prisma.account.update({ where: { id }, data: { ${column}: { decrement: amount } } });${mark}`);
  const completing = (where, mark) =>
    plain(`const topUp = await prisma.topUp.findUniqueOrThrow({ where: { id } });
      if (topUp.status === "completed") return;
      await prisma.$transaction([
        prisma.topUp.update({ where: { ${where} }, data: { status: "completed" } }),${mark}
        prisma.user.update({ where: { id: topUp.userId }, data: { credits: { increment: amount } } }),
      ]);`);
  itReports("no-check-then-act", {
    "that overdraws a balance": spending("balance", " // <- limit"),
    "not one over another number": spending("quota", ""),
    "not in a page": { "page.tsx": spending("balance", "") },
    "that credits a payment twice, in a transaction too": completing("id", " // <- markThenSend"),
    "not where the mark is conditional": completing('id, status: "open"', ""),
    "that books a place which is taken": plain(`const clash = await prisma.booking.findFirst({ where: { roomId: id } });
      if (clash) throw new Error();
      await prisma.booking.create({ data: { roomId: id } }); // <- absent`),
  });

  const adding = (column, mark) =>
    plain(`const account = await prisma.account.findUniqueOrThrow({ where: { id } });
      await prisma.account.update({ where: { id }, data: { ${column}: account.${column} + amount } });${mark}`);
  itReports("no-unversioned-decision", {
    "that loses a payment to a balance": adding("balance", " // <- readModifyWrite"),
    "not one that loses a count": adding("views", ""),
  });
});

describe("work whose connection a `finally` closes", () => {
  const RULE = "no-dropped-action";
  const INSERT = `await client.query("INSERT INTO runs (id) VALUES ($1)", [id]);`;
  const sample = (statement, helper = `await client.query("SELECT 1"); ${INSERT}`) => `${PG}
    async function advance(client, id) { ${helper} }
    export async function sweep(id) {
      const client = await pool.connect();
      try {
        ${statement}
      } finally { client.release(); }
    }`;
  itReports(RULE, {
    "when it is left running": sample("advance(client, id); // <- closed"),
    "when it is returned": sample("return advance(client, id); // <- closed"),
    "not when it is awaited": sample("return await advance(client, id);"),
    "not when it has another connection": sample("return advance(pool, id);"),
    "not when its write has started by then": sample("return advance(client, id);", INSERT),
  });
  it("is awaited by the fix", () =>
    assertHolds(
      fixed(sample("return advance(client, id);"), { rule: RULE }).text,
      "return await advance(client, id);",
    ));
});
