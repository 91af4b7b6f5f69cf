// Generated projects that grow in one way each. A shape takes a size and gives files by name.

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("\n");

const HEAD = `import { generateText, tool } from "ai";
import Stripe from "stripe";
import pg from "pg";
const stripe = new Stripe("key");
const pool = new pg.Pool();`;

const work = (at) => `
  const { rows: [order] } = await pool.query("SELECT * FROM orders WHERE id = $1", [input.id]);
  if (order.status !== "paid") return { ok: false };
  await generateText({ prompt: order.notes });
  await stripe.refunds.create({ charge: order.charge, amount: ${at} });
  await pool.query("UPDATE orders SET status = 'refunded' WHERE id = $1", [input.id]);
  return "Done";`;

const plain = (at) => `function helper${at}(value, options) {
  const parts = String(value).split(options.separator).map((part) => part.trim());
  if (parts.length > ${at % 7}) return helper${Math.max(0, at - 1)}(parts.join(""), options);
  for (const part of parts) options.seen.add(part);
  return { parts, size: parts.length };
}`;

const charges = (from) => `${HEAD}
import { newKey } from "${from}";
export const refund = tool({ execute: (input) => stripe.refunds.create(input, { idempotencyKey: newKey() }) });`;

const inTool = (body) => ({
  "tool.js": `${HEAD}\nexport const act = tool({ execute: async (input) => {\n${body}\n} });`,
});

const chain = (depth, link) => ({
  "main.js": charges("./0.js"),
  ...Object.fromEntries(Array.from({ length: depth }, (_, at) => [`${at}.js`, link(`./${at + 1}.js`)])),
  [`${depth}.js`]: "export const newKey = () => crypto.randomUUID();",
});

/** With the larger size at which each is measured, and its unit. */
export const SHAPES = {
  "a bundle, one faulty tool in 70 lines": {
    size: [50_000, "lines"],
    files: (lines) => ({
      "bundle.js": `${HEAD}\n${times(lines / 70, (at) => `${times(10, (one) => plain(at * 10 + one))}\nexport const tool${at} = tool({ execute: async (input) => {${work(at)}\n} });\n`)}`,
    }),
  },
  "one handler that switches on the name": {
    size: [50_000, "lines"],
    files: (lines) => ({
      "server.js": `${HEAD}\nserver.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: input } }) => {
switch (name) {\n${times(lines / 50, (at) => `case "refund_${at}": {\n${times(7, (one) => plain(one))}${work(at)}\n}`)}\n} });`,
    }),
  },
  "tools that pick from one table": {
    size: [6000, "lines"],
    files: (lines) => ({
      "tools.js": `${HEAD}\nconst table = {\n${times(lines / 2, (at) => `a${at}: { sql: "DELETE FROM t${at}", url: "/a/${at}" },`)}\n};
${times(lines / 2, (at) => `export const tool${at} = tool({ execute: async ({ name }) => (await pool.query(table[name].sql), fetch(table[name].url)) });`)}`,
    }),
  },
  "a text that each line rewrites": {
    size: [120, "lines"],
    files: (lines) =>
      inTool(`let text = input.text;\n${times(lines, (at) => `text = text.replace(/a${at}/g, "b");`)}
return stripe.charges.create({ description: text });`),
  },
  "one function that asks a model again and again": {
    size: [300, "calls"],
    files: (calls) => inTool(times(calls, (at) => `{${work(at).replace('return "Done";', "")}}`)),
  },
  "a helper with a branch for each of its callers": {
    size: [3000, "branches"],
    files: (count) => ({
      "tools.js": `${HEAD}\nfunction act(kind, id) {
${times(count, (at) => `if (kind === "k${at}") return stripe.charges.create({ amount: ${at}, customer: id });`)}\n}
${times(count, (at) => `export const tool${at} = tool({ execute: async ({ id }) => act("k${at}", id) });`)}`,
    }),
  },
  "a chain of re-exports": {
    size: [3000, "files"],
    files: (depth) => chain(depth, (next) => `export * from "${next}";`),
  },
  "a chain of calls": {
    size: [3000, "files"],
    files: (depth) =>
      chain(
        depth,
        (next) =>
          `import { newKey as next } from "${next}";\nexport async function newKey() { await fetch("/key"); return await next(); }`,
      ),
  },
};

/** Each lies beside one ordinary faulty file. */
export const BAD_INPUTS = {
  "a syntax error": "const = (",
  "a binary file": Buffer.alloc(2 ** 20, Buffer.from([0, 255, 7, 0, 128])),
  "50,000 nested brackets": `x = ${"[".repeat(50_000)}${"]".repeat(50_000)};`,
  "a chain of 50,000 +": `x = a${" + a".repeat(50_000)};`,
  "a 60 MB file": "export const a = 1;\n".repeat(3 * 2 ** 20),
  "50,000 annotated calls on one line": `x = [${"Array.from(/* @__PURE__ */ a), ".repeat(50_000)}];`,
  "a file just under the limit of 8 MB": `${HEAD}\n${times(27_000, plain)}`,
};

export const ORDINARY = {
  "main.js": charges("./key.js"),
  "key.js": "export const newKey = () => crypto.randomUUID();",
};
