import assert from "node:assert/strict";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import fc from "fast-check";
import { checkFiles } from "../../eslint-plugin/src/cli/check-files.ts";
import { coverageOfRun } from "../../eslint-plugin/src/cli/outcome.ts";
import { findTargets } from "../../eslint-plugin/src/cli/targets.ts";
import { formatBaseline } from "../../eslint-plugin/src/project/baseline.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import { IMPORTS, toolWith } from "../wiring/parts.ts";
import { KEY_FROM_HELPER, NO_STORE, surefoot, WITH_RUNTIME } from "./command.ts";

const STRIPE = `import Stripe from "stripe"; const stripe = new Stripe("key");`;
const REFUND = "stripe.refunds.create({ charge: id })";
const calling = (call, head = "") =>
  `${IMPORTS}\n${head}\nexport const toolsFor = (given) => [${toolWith(`return { ok: true, made: await ${call} };`)}];`;
const acting = (name) => `${STRIPE}\nexport const ${name} = (id) => ${REFUND};`;
const idle = (name) => `export const ${name} = (id) => id;`;
const passingOn = (name, to) => `import { ${to} } from "./${to}"; export function ${name}(id) { return ${to}(id); }`;
const service = (body) => `${STRIPE}\nexport class Billing { async giveBack(id) { return ${body}; } }`;
const aliasTo = (folder) => JSON.stringify({ compilerOptions: { paths: { "@/*": [`./${folder}/*`] } } });
const SKILLS = `${STRIPE}\nexport const ALL = [{ go: (id) => ${REFUND} }, { go() {} }];`;
const REGISTERS = "ALL.map((one) => tool({ description: one.about, execute: one.go }));";

/** What each file can hold, where null is no file. A project starts with the first of each. */
const CHOICES: Record<string, (string | null)[]> = {
  "package.json": ["{}", WITH_RUNTIME["package.json"], '{ "exports": "./a.ts" }', '{ "workspaces": ["lib"] }'],
  "a.ts": [calling("pay(id)", 'import { pay } from "./pay";'), "export {};"],
  "b.ts": [calling("pay(id)", 'import { pay } from "./pay";')],
  // Its check finds the helpers summarised by an earlier one, and so reads only the first of them.
  "dropped.ts": [
    'import { pay } from "./pay"; export async function payAll(ids) { await ids.forEach(async (id) => { await pay(id); }); }',
  ],
  "pay.ts": [passingOn("pay", "settle"), acting("pay")],
  "settle.ts": [passingOn("settle", "last"), idle("settle")],
  "last.ts": [idle("last"), acting("last"), "const = 1", null],
  "last/index.ts": [null, acting("last")],
  "keyed.ts": [KEY_FROM_HELPER["tool.js"]],
  "keys.js": ['export const newKey = () => "k";', KEY_FROM_HELPER["keys.js"]],
  "keys.ts": [null, KEY_FROM_HELPER["keys.js"]],
  // Found by the index alone.
  "injected.ts": [calling("given.giveBack(id)")],
  "services/billing.ts": [null, service(REFUND), service("id")],
  "services/package.json": [null, "{}"],
  ".gitignore": [null, "services\n"],
  // Made handlers by another file, or by their own through another.
  "skills.ts": [SKILLS, `function first() {}\n${SKILLS}`],
  "list.ts": ["export const ALL = [];", 'export { ALL } from "./skills";'],
  "agent.ts": [`${IMPORTS}\nimport { ALL } from "./list"; ${REGISTERS}`, null],
  "own.ts": [
    `${IMPORTS}\n${STRIPE}\nexport const MINE = { go: (id) => ${REFUND} };
    export const offer = (one) => tool({ description: one.about, execute: one.go });`,
  ],
  "offers.ts": [null, 'import { MINE, offer } from "./own"; offer(MINE);'],
  "aliased.ts": [calling("send(id)", 'import { send } from "@/send";')],
  "sibling.ts": [calling("send(id)", 'import { send } from "mail/send";')],
  "lib/send.ts": [acting("send")],
  "lib/package.json": ['{ "name": "mail" }', '{ "name": "other" }', null],
  "stub/send.ts": [idle("send")],
  "tsconfig.json": [null, aliasTo("lib"), aliasTo("stub"), '{ "extends": "./base.json" }'],
  "base.json": [aliasTo("stub"), aliasTo("lib")],
  "deno.json": [null, '{ "imports": { "mail/": "./lib/" } }'],
  "guard.ts": [NO_STORE],
  "store.ts": [null, 'import { configure, memoryStore } from "surefoot-runtime"; configure({ store: memoryStore() });'],
  "surefoot.config.json": [
    null,
    '{ "rules": { "require-idempotency-key": "off" } }',
    '{ "ignores": ["last.ts"] }',
    '{ "effects": [{ "call": "given.giveBack", "kind": "send" }] }',
  ],
  "surefoot.baseline.jsonl": [null],
};

const name = fc.constantFrom(...Object.keys(CHOICES));
const edit = fc
  .constantFrom(
    ...Object.entries(CHOICES).flatMap(([name, texts]) =>
      texts.length > 1 ? texts.map((_, at) => ({ name, at })) : [],
    ),
  )
  .map((one) => ({ is: "edit", ...one }));
const step = fc.oneof(
  { weight: 16, arbitrary: edit },
  { weight: 1, arbitrary: fc.record({ is: fc.constant("delete"), name }) },
  {
    weight: 1,
    arbitrary: fc.record({ is: fc.constant("move"), name, to: fc.constantFrom("", "lib", "services", "test") }),
  },
  { weight: 1, arbitrary: fc.record({ is: fc.constant("accept") }) },
);

const startingProject = () =>
  folderWith(Object.fromEntries(Object.entries(CHOICES).flatMap(([name, [text]]) => (text ? [[name, text]] : []))));

function apply(folder, { is, name = "", at, to }, { reports }) {
  const [path, text] = [join(folder, name), CHOICES[name]?.[at]];
  if (is === "accept") {
    const entries = reports.flatMap(({ path, messages }) =>
      messages.flatMap(({ ruleId, id }) => (id ? { file: path.slice(folder.length + 1), rule: ruleId, id } : [])),
    );
    writeFiles(folder, { "surefoot.baseline.jsonl": formatBaseline(1, entries) });
  } else if (is === "move") {
    const target = join(folder, to, basename(name));
    mkdirSync(dirname(target), { recursive: true });
    if (existsSync(path)) renameSync(path, target);
  } else if (text) writeFiles(folder, { [name]: text });
  else rmSync(path, { force: true });
}

/** With its findings, their fixes, their ids in a baseline, and what it covered. */
async function run(paths, cache) {
  const ignored = new Set<string>();
  const options = { preset: "recommended", baseline: true, withReach: true, cache };
  const result = await checkFiles(findTargets(paths, { baseline: true, ignored }), options);
  return { ...result, coverage: coverageOfRun(result, ignored) };
}

describe("a check with a cache", () => {
  const outer = process.env.XDG_CACHE_HOME;
  beforeEach(() => void (process.env.XDG_CACHE_HOME = folderWith()));
  after(() => void (outer ? (process.env.XDG_CACHE_HOME = outer) : delete process.env.XDG_CACHE_HOME));

  it("gives what a cold one gives, while files are edited, added, moved and deleted", async () => {
    let changedResults = 0;
    const turn = fc.record({
      steps: fc.array(step, { minLength: 1, maxLength: 2 }),
      isPartial: fc.nat(4).map((n) => n === 2),
    });
    const property = fc.asyncProperty(fc.array(turn, { minLength: 25, maxLength: 25 }), async (turns) => {
      const folder = startingProject();
      let last = await run([folder], true);
      for (const { steps, isPartial } of turns) {
        for (const one of steps) apply(folder, one, last);
        // As a hook would, which leaves the other files' results older than this one's.
        const paths = isPartial && existsSync(join(folder, "b.ts")) ? [join(folder, "b.ts")] : [folder];
        const cold = await run(paths, false);
        assert.deepEqual(await run(paths, true), cold);
        if (isPartial) continue;
        if (JSON.stringify(cold.coverage) !== JSON.stringify(last.coverage)) changedResults++;
        last = cold;
      }
    });
    await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 8, endOnFailure: true });
    assert.ok(changedResults > 10);
  });

  it("sees each single change to the starting project, and its undoing", async () => {
    const folder = startingProject();
    const first = await run([folder], true);
    for (const [name, texts] of Object.entries(CHOICES))
      for (let at = 1; at < texts.length; at++) {
        apply(folder, { is: "edit", name, at }, first);
        assert.deepEqual(await run([folder], true), await run([folder], false), `${name} ${at}`);
        apply(folder, { is: "edit", name, at: 0 }, first);
        assert.deepEqual(await run([folder], true), first, `${name} ${at}, undone`);
      }
  });

  it("prints the same, and ends with the same status", () => {
    const folder = startingProject();
    const said = (...flags) => {
      const { stdout, stderr, status } = surefoot(folder, "check", "--format", "sarif", ...flags);
      return { stdout, stderr, status };
    };
    rmSync(join(folder, "guard.ts"));
    assert.equal(said().status, 0);
    writeFiles(folder, { "last.ts": acting("last") });
    const warm = said();
    assert.equal(warm.status, 1);
    assert.deepEqual([warm, said()], [said("--no-cache"), warm]);
  });
});
