import assert from "node:assert/strict";
import { fixer } from "./compile.ts";
import { PG, aiTool, job, mcpTool } from "./outcome-samples.ts";
import { assertNoFix, findings, itReports } from "./samples.ts";

const RULE = "no-abandoned-write";
const BOOK = `async function book(id: string) { const res = await fetch("/bookings", { method: "POST", body: id }); if (!res.ok) throw new Error("no"); }`;
const TIMER = `new Promise<never>((_, reject) => setTimeout(() => reject(new Error("late")), ms))`;
const WITHIN = `${BOOK} const within = <T>(ms: number, work: Promise<T>) => Promise.race([work, ${TIMER}]);`;
const RACE = (work) => `Promise.race([${work}, ${TIMER.replace("ms)", "900)")}])`;
const SLEEP = `import { setTimeout as sleep } from "node:timers/promises"; ${BOOK}`;
const failing = (call, answer = "{ ok: false, error }", mark = "") =>
  `try {\n await ${call};${mark}\n return { id }; } catch (error) { return ${answer}; }`;
const reported = (call, head) => aiTool(`await ${call}; // <- abandoned`, head);
const TIMED = `fetch("/bookings", { method: "POST", signal: AbortSignal.timeout(900) })`;

describe(RULE, () => {
  it("speaks of acting twice only where a repeat adds up", () => {
    const harmOf = (head) => findings(RULE, reported(RACE("book(id)"), head))[0].data.harm;
    assert.equal(harmOf(BOOK), "a second try acts twice");
    assert.equal(harmOf(BOOK.replace("POST", "DELETE")), "that answer may be false");
  });

  itReports(RULE, {
    "a race with a timer": reported(RACE("book(id)"), BOOK),
    "a promise in a variable": aiTool(
      `const work = book(id); work.catch(() => {});\n await ${RACE("work")}; // <- abandoned`,
      BOOK,
    ),
    "a helper": reported("within(900, book(id))", WITHIN),
    "a helper that takes a function": reported(
      "limit(900, () => book(id))",
      `${BOOK} const limit = (ms, run) => Promise.race([run(), ${TIMER}]);`,
    ),
    "a helper that settles a promise by hand": reported(
      "limit(book(id))",
      `${BOOK} const limit = (work) => new Promise((resolve, reject) => { setTimeout(reject, 900); work.then(resolve, reject); });`,
    ),
    "a timer from a function": reported(
      "Promise.race([book(id), timeout(900)])",
      `${BOOK} const timeout = (ms) => ${TIMER};`,
    ),
    "a sleep that throws": reported("Promise.race([book(id), sleep(900).then(() => { throw new Error(); })])", SLEEP),
    "a sleep that stands in for the result": aiTool(
      `const done = await Promise.race([book(id), sleep(900)]); // <- abandoned\n return { ok: !!done };`,
      SLEEP,
    ),
    "p-timeout": reported("pTimeout(book(id), { milliseconds: 900 })", `import pTimeout from "p-timeout"; ${BOOK}`),
    "a helper in another file": {
      "main.ts": reported("within(900, book(id))", `import { within, book } from "./lib.ts";`),
      "lib.ts": `${WITHIN} export { within, book };`,
    },
    "an unkeyed write in a job": job(`await within(900, book(id)); // <- abandoned`, WITHIN),
    "an abort that is called a failure": aiTool(
      failing(TIMED, '{ ok: false, error: "It was not booked" }', " // <- aborted"),
    ),
  });

  itReports(RULE, {
    "not a read": aiTool(`return within(900, fetch("/bookings"));`, WITHIN),
    "not a race with no timer": aiTool(`await Promise.race([book(id), cancelled]);`, BOOK),
    "not an outcome that is called unknown": aiTool(failing("within(900, book(id))", '{ outcome: "unknown" }'), WITHIN),
    "not a write that is given a signal": aiTool(failing(`within(900, ${TIMED})`), WITHIN),
    "not a promise that is waited for later": aiTool(
      `const work = book(id); ctx.waitUntil(work); await within(900, work);`,
      WITHIN,
    ),
    "not a wait that ends quietly": aiTool(`await Promise.race([book(id), sleep(900)]);`, SLEEP),
    "not a job's write that can be repeated": job(`await within(900, fetch("/a", { method: "PUT" }));`, WITHIN),
  });

  describe("its fix", () => {
    const { fix, programs } = fixer(import.meta.dirname, RULE);

    it("passes a signal down, and answers unknown", () => {
      fix(
        aiTool(failing("within(900, book(id))"), WITHIN),
        "book(id: string, signal?: AbortSignal)",
        "body: id, signal }",
        "within(900, book(id, AbortSignal.timeout(900)))",
        "return unknown({ error, message:",
      );
    });

    it("answers in MCP's shape, where the client takes no signal", () => {
      const write = RACE(`pool.query("INSERT INTO notes (id) VALUES ($1)", [id])`);
      fix(
        mcpTool(`try { await ${write}; return { content: [] }; } catch { return { content: [], isError: true }; }`, PG),
        "catch { return toMcp(unknown({ message:",
      );
    });

    it("puts the doubt into the error where nothing catches it", () => {
      fix(
        aiTool(`await ${RACE("book(id)")};\n return { id };`, BOOK),
        ".catch((error) => { throw new Error(`The outcome is unknown",
      );
    });

    it("changes only the answer to a timeout, where the catch tells it apart", () => {
      const body = `try { return { status: (await ${TIMED}).status, id }; } catch (error) { if ((error as Error).name === "TimeoutError") return { error: "Nothing was booked" }; return { error: "Bad" }; }`;
      fix(aiTool(body), `"TimeoutError") return unknown(`, `return { error: "Bad" }`);
    });

    it("throws once, and keeps a comment, where the return type is written", () => {
      const answers = `if (String(error).includes("Timeout")) return { error: /* shown */ "Late" };\n return { error: "Bad" };`;
      const body = `try { await within(900, pool.query("INSERT INTO notes (id) VALUES ($1)", [id])); return {}; } catch (error) { ${answers} }`;
      fix(
        aiTool(body, PG + WITHIN.replace(BOOK, "")).replace("({ id }) =>", "({ id }): Promise<{ error?: string }> =>"),
        '/* shown */ throw new Error("The outcome is unknown',
        `return { error: "Bad" }`,
      );
    });

    it("changes the answer to a timer's stand-in value", () => {
      const race = `const done = await Promise.race([book(id), sleep(900, "timeout")]);`;
      fix(
        aiTool(`${race}\n if (done === "timeout") return { ok: false };\n return { id };`, SLEEP),
        `"timeout") return unknown({`,
      );
    });

    it("offers nothing where the answer to a stand-in value is not plain", () => {
      assertNoFix(RULE, aiTool(`return { done: await Promise.race([book(id), sleep(900)]) };`, SLEEP));
    });

    it("passes no signal that could throw, or stop the work halfway", () => {
      const bodies = ["within(0.5 * id.length, book(id))", "within(900, both(id))"];
      for (const call of bodies) {
        const both = call.includes("both")
          ? `async function both(id: string) { await book(id); await fetch("/a", { method: "PUT" }); }`
          : "";
        assert.doesNotMatch(fix(aiTool(failing(call), WITHIN + both), "return unknown(").text, /signal/);
      }
    });

    it("offers nothing for a job, which would still be run again", () => {
      assertNoFix(RULE, job(`await within(900, book(id));`, WITHIN));
    });

    it("does not show an error's text that the old answer masked", () => {
      const masking = `${WITHIN} const mask = (text: string) => (text.length > 9 ? "…" : text);`;
      const { text } = fix(
        aiTool(failing("within(900, book(id))", "{ ok: false, error: mask(String(error)) }"), masking),
      );
      assert.match(text, /unknown\(\{\s*message:/);
    });

    it("does not call a refusal unknown", () => {
      const body = `try { await within(900, book(id)); return { id }; } catch (error) { if (error.code !== "taken") throw error; return { ok: false }; }`;
      assertNoFix(RULE, aiTool(body, WITHIN));
    });

    it("leaves code that compiles under strict", () => programs.assertAllCompile());
  });

  describe("other timers and words", () =>
    itReports(RULE, {
      "a signal that only ends the wait": aiTool(
        `const signal = AbortSignal.timeout(900);
await Promise.race([book(id), new Promise((_, reject) => signal.addEventListener("abort", reject))]); // <- abandoned`,
        BOOK,
      ),
      withResolvers: aiTool(
        `const { promise, reject } = Promise.withResolvers(); setTimeout(reject, 900);
await Promise.race([book(id), promise]); // <- abandoned`,
        BOOK,
      ),
      "a warning not to repeat": aiTool(
        failing("within(900, book(id))", `{ note: "We cannot tell if it was booked." }`),
        WITHIN,
      ),
      "a template that says so": aiTool(failing("within(900, book(id))", "`${id} may still be booked`"), WITHIN),
      "a flag that says so": aiTool(failing("within(900, book(id))", `{ mayHaveBooked: true }`), WITHIN),
    }));
});
