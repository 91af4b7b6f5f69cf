import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { currentMember } from "../auth.js";
import { pool } from "../db.js";
import { chargeCard, refundCharge, sendSms } from "../providers.js";
import { refuse, reply } from "./reply.js";

async function seatsTaken(classId: number) {
  const { rows } = await pool.query(
    "select count(*)::int as taken from bookings where class_id = $1 and status = 'confirmed'",
    [classId],
  );
  return rows[0].taken as number;
}

export function registerBookingTools(server: McpServer) {
  server.registerTool(
    "check_availability",
    {
      description: "How many seats are left in a class",
      inputSchema: { classId: z.number().int() },
      annotations: { readOnlyHint: true },
    },
    async ({ classId }) => {
      const { rows } = await pool.query("select capacity from classes where id = $1", [classId]);
      if (!rows[0]) return refuse("No such class");
      return reply(JSON.stringify({ seatsLeft: rows[0].capacity - (await seatsTaken(classId)) }));
    },
  );

  server.registerTool(
    "book_class",
    {
      description: "Book one seat in a class, and charge the member's card. Call it again to bring a friend.",
      inputSchema: { classId: z.number().int() },
    },
    async ({ classId }, { authInfo }) => {
      const member = await currentMember(authInfo);
      const { rows } = await pool.query("select * from classes where id = $1", [classId]);
      const lesson = rows[0];
      if (!lesson) return refuse("No such class");
      if ((await seatsTaken(classId)) >= lesson.capacity) return refuse("That class is full");

      const charge = await chargeCard(member.customer_ref, lesson.price_cents, lesson.title);
      const booking = await pool.query(
        "insert into bookings (class_id, member_id, charge_id) values ($1, $2, $3) returning id",
        [classId, member.id, charge.id],
      );
      await sendSms(member.phone, `You're booked for ${lesson.title}. See you there!`);
      return reply(`Booked ${lesson.title}. Booking number ${booking.rows[0].id}, payment ${charge.id}.`);
    },
  );

  server.registerTool(
    "cancel_booking",
    {
      description: "Cancel a booking and refund it",
      inputSchema: { bookingId: z.number().int(), reason: z.string().describe("Why the member is cancelling") },
      annotations: { destructiveHint: true },
    },
    async ({ bookingId, reason }, { authInfo }) => {
      const member = await currentMember(authInfo);
      const { rows } = await pool.query("select * from bookings where id = $1 and member_id = $2", [
        bookingId,
        member.id,
      ]);
      if (!rows[0]) return refuse("No such booking");
      if (rows[0].status !== "confirmed") return refuse("That booking is already cancelled");

      await refundCharge(rows[0].charge_id, reason);
      await pool.query("update bookings set status = 'cancelled' where id = $1", [bookingId]);
      return reply("Done! The money is on its way back.");
    },
  );
}
