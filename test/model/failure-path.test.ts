import { inFunction, inJob, inTool, MESSAGE, POST, SLACK, TELEGRAM } from "../rules/effects.ts";
import { itReports } from "../rules/samples.ts";

const POOL = `import { Pool } from "pg"; const pool = new Pool();`;

describe("a failure is followed", () => {
  itReports("no-dropped-action", {
    "through a list of promises to where it is let go": inTool(
      SLACK,
      `const sends = [1, 2].map(async () => ${POST});
      Promise.all(sends).catch(console.error); // <- floating
      return { ok: true };`,
    ),
    "past a `try` that cannot see it": `${TELEGRAM} export function flush(id, cents) {
      try {
        ${MESSAGE}; // <- floating
      } catch (error) { console.error(error); }
    }`,
    "to where its variable is awaited": inTool(SLACK, `const sent = ${POST}; await sent;`),
  });

  itReports("no-swallowed-failure", {
    "through a `catch` that throws it again": inJob(
      SLACK,
      `try {
        try { await ${POST}; } catch (cause) { throw new Error("not sent", { cause }); }
      } catch (error) { console.error(error); } // <- silenced`,
    ),
    "to a job that gives up before it notes its work": inJob(
      `${SLACK} ${POOL}`,
      `try { await ${POST}; } catch (error) { console.error(error); return; } // <- silenced
      await pool.query("UPDATE orders SET note = 'told' WHERE id = $1", [id]);`,
    ),
  });

  itReports("no-unsafe-retry", {
    "into a helper that always throws": inFunction(
      `${TELEGRAM} function giveUp(cause) { throw new Error("not sent", { cause }); }`,
      `for (let n = 0; n < 3; n++) {
        try { return await ${MESSAGE}; } catch (error) { if (error.status !== 429) giveUp(error); }
      }`,
    ),
  });
});
