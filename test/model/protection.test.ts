import { CHARGE, inTool, STRIPE } from "../rules/effects.ts";
import { itReports } from "../rules/samples.ts";

const PRISMA = `import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient();`;
const payOut = (marker = "") => `
  const account = await prisma.account.findUniqueOrThrow({ where: { id } });
  if (account.balance < cents) throw new Error("Too little is left.");
  await prisma.account.update({ where: { id }, data: { balance: { decrement: cents } } }); ${marker}
`;

describe("a function's body outranks its name", () => {
  itReports("no-check-then-act", {
    "a lock that only logs": inTool(
      `${PRISMA} async function lockScreen(id) { console.log(id); }`,
      `await lockScreen(id); ${payOut("// <- limit")}`,
    ),
    "a lock that only runs its callback": inTool(
      `${PRISMA} const withLock = (key, run) => run();`,
      `await withLock(id, async () => { ${payOut("// <- limit")} });`,
    ),
    "a chain of promises with no telling name": inTool(
      `${PRISMA} const last = new Map();
      function f(key, run) { const p = (last.get(key) ?? Promise.resolve()).then(run); last.set(key, p); return p; }`,
      `await f(id, async () => { ${payOut()} });`,
    ),
    "a helper that takes an advisory lock": inTool(
      `${PRISMA} async function f(key, run) { await prisma.$executeRaw\`SELECT pg_advisory_lock(\${key})\`; return run(); }`,
      `await f(id, async () => { ${payOut()} });`,
    ),
  });

  itReports("require-idempotency-key", {
    "a guard of the user's own that only runs its callback": inTool(
      `${STRIPE} const guardEffect = (intent, run) => run();`,
      `await guardEffect({ id }, () => ${CHARGE}); // <- missing`,
    ),
    "our guard under another name": inTool(
      `${STRIPE} import { guardEffect as g } from "surefoot-runtime";`,
      `await g({ action: "pay", params: { id, cents }, scope: null }, () => ${CHARGE});`,
    ),
    "a helper that claims the work before it runs its callback": inTool(
      `${STRIPE} import Redis from "ioredis"; const redis = new Redis();
      async function f(key, run) { if (!(await redis.set(key, "1", "NX"))) return; return run(); }`,
      `await f(id, () => ${CHARGE});`,
    ),
    "a test of a first name": inTool(
      `${STRIPE} ${PRISMA}`,
      `const user = await prisma.user.findUniqueOrThrow({ where: { id } });
      if (!user.firstName) throw new Error("Incomplete.");
      await ${CHARGE}; // <- missing`,
    ),
  });
});
