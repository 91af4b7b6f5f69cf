import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { currentMember } from "../auth.js";
import { pool } from "../db.js";
import { chargeCard, sendSms } from "../providers.js";
import { refuse, reply } from "./reply.js";

export function registerAccountTools(server: McpServer) {
  server.registerTool("my_account", { description: "The member's phone number and wallet" }, async (extra) => {
    const member = await currentMember(extra.authInfo);
    return reply(JSON.stringify({ phone: member.phone, walletCents: member.wallet_cents }));
  });

  server.registerTool(
    "top_up_wallet",
    {
      description: "Charge the member's card and add the amount to their wallet for the cafe",
      inputSchema: { cents: z.number().int().min(500) },
    },
    async ({ cents }, extra) => {
      const member = await currentMember(extra.authInfo);
      try {
        const charge = await chargeCard(member.customer_ref, cents, "Wallet top-up");
        await pool.query("update members set wallet_cents = wallet_cents + $1 where id = $2", [cents, member.id]);
        return reply(`Added ${(cents / 100).toFixed(2)} EUR (payment ${charge.id}).`);
      } catch (err) {
        return refuse(`The top-up failed, please try again. ${(err as Error).message}`);
      }
    },
  );

  server.registerTool(
    "message_front_desk",
    { description: "Text the front desk on the member's behalf", inputSchema: { message: z.string().max(300) } },
    async ({ message }, extra) => {
      const member = await currentMember(extra.authInfo);
      await sendSms(process.env.FRONT_DESK_PHONE!, `${member.phone}: ${message}`);
      return reply("Message sent.");
    },
  );
}
