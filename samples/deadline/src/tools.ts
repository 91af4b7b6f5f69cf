import { tool } from "ai";
import { z } from "zod";

const BOOKINGS_API = process.env.BOOKINGS_API_URL;
// This agent talks on the phone, where a long silence makes people hang up.
const DEADLINE_MS = Number(process.env.TOOL_DEADLINE_MS ?? 3000);

function withTimeout<T>(work: Promise<T>, ms: number): Promise<T> {
  const timeout = new Promise<never>((_, reject) => setTimeout(() => reject(new Error("Timed out")), ms));
  return Promise.race([work, timeout]);
}

async function createBooking(guest: string, time: string): Promise<{ id: string }> {
  const response = await fetch(`${BOOKINGS_API}/bookings`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ guest, time }),
  });
  if (!response.ok) throw new Error(`The booking system answered ${response.status}`);
  return (await response.json()) as { id: string };
}

export const bookTable = tool({
  description: "Book a table for the caller",
  inputSchema: z.object({ guest: z.string(), time: z.string() }),
  execute: async ({ guest, time }) => {
    try {
      const booking = await withTimeout(createBooking(guest, time), DEADLINE_MS);
      return { ok: true, bookingId: booking.id, time };
    } catch (error) {
      return { ok: false, error: `The table was not booked: ${String(error)}` };
    }
  },
});
