import { PrismaClient } from "@prisma/client";
import { task, wait } from "@trigger.dev/sdk";

const prisma = new PrismaClient();

export const approveLoan = task({
  id: "approve-loan",
  run: async ({ loanId, tokenId }: { loanId: string; tokenId: string }) => {
    const loan = await prisma.loan.findUniqueOrThrow({ where: { id: loanId } });
    const borrower = await prisma.borrower.findUniqueOrThrow({ where: { id: loan.borrowerId } });
    if (borrower.frozen || loan.cents > borrower.limitCents) return { ok: false, reason: "refused" };

    const verdict = await wait.forToken<{ yes: boolean }>(tokenId).unwrap();
    if (!verdict.yes) return { ok: false, reason: "declined" };

    const where = { id: loanId, version: loan.version };
    const { count } = await prisma.loan.updateMany({ where, data: { state: "approved", version: { increment: 1 } } }); // expect: no-unversioned-decision
    return count === 1 ? { ok: true, delta: { state: { from: loan.state, to: "approved" } } } : { ok: false, reason: "conflict" };
  },
});
