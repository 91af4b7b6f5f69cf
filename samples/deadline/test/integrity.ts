import type { Wire } from "surefoot-runtime/testing";
import { serve, type Reply } from "../../test/http.ts";
import { callTool, type Sample } from "../../test/sample.ts";

type Booking = { guest: string; time: string };

const DEADLINE_MS = 750;

export const sample: Sample<{ bookings: unknown[] }, Booking> = {
  title: "A deadline walks away from a write",

  async start(source, defer) {
    let wire: Wire;
    let bookings: unknown[];
    process.env.TOOL_DEADLINE_MS = String(DEADLINE_MS);
    process.env.BOOKINGS_API_URL = await serve(defer, ({ route, body }) =>
      wire.write(route, (): Reply => [201, { id: `booking_${bookings.push(body)}` }]),
    );
    // The first fetch of a process loads the client, which on a busy machine could use up the deadline.
    await fetch(await serve(defer, () => [200, {}]));
    const { bookTable } = await import(new URL("tools.ts", source).href);
    return {
      world: {
        reset: (newWire) => ([wire, bookings] = [newWire, []]),
        snapshot: () => ({ bookings }),
        expected: (before, booking) => ({ bookings: [...before.bookings, booking] }),
      },
      input: { guest: "Caller 7", time: "19:30" },
      rival: { guest: "Caller 8", time: "19:30" },
      // The booking system takes no key, so a call that is delivered again, or after a crash, is another fault.
      faults: ["timeout", "lost-reply", "two-agents"],
      slowMs: 10 * DEADLINE_MS,
      tool: (booking) => callTool(bookTable, booking),
    };
  },
};
