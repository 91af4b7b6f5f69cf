import assert from "node:assert/strict";
import { fixer } from "./compile.ts";
import { assertHolds, assertNoFix, findings, fixed, itReports, itReportsInStrictOnly } from "./samples.ts";

const RULE = "require-atomic-handoff";
const FS = `import fs from "node:fs"; import path from "node:path";`;
const save = (file, mark = "") =>
  `${FS}\nexport function put(dir: string, value: object) {\n  fs.writeFileSync(${file}, JSON.stringify(value));${mark}\n}`;
const reported = (file) => save(file, " // <- inPlace");
const pair = (file, mark = "", names = ["load", "save"]) => `${FS} const FILE = ${file};
  export const ${names[0]} = () => JSON.parse(fs.readFileSync(FILE, "utf8"));
  export const ${names[1]} = (value) => fs.writeFileSync(FILE, JSON.stringify(value));${mark}`;
const staged = (temporary, mark = "") => `import { rename, writeFile } from "node:fs/promises";
export async function put(value: object) {
  const next = ${temporary};
  await writeFile(next, JSON.stringify(value));${mark}
  await rename(next, "state.json");
}`;

describe(RULE, () => {
  itReports("require-atomic-handoff", {
    "state that Bun writes": `export const save = (jobs) => Bun.write("data/jobs.json", JSON.stringify(jobs)); // <- inPlace`,
    "state that Deno writes": `export const save = (jobs) => Deno.writeTextFile("data/jobs.json", JSON.stringify(jobs)); // <- inPlace`,
    "not a line that Deno appends": `export const add = (job) => Deno.writeTextFile("data/jobs.jsonl", JSON.stringify(job), { append: true });`,
  });

  itReports(RULE, {
    "a file that is named as state": reported('path.join(dir, "checkpoint.json")'),
    "a file for each of many": reported("`${dir}/${value.id}-state.json`"),
    "a file in a folder for handing on": reported('path.join(dir, "outbox", `${Date.now()}.json`)'),
    "a function that says that it saves state": reported("dir").replace("put", "saveCheckpoint"),
    "a path from the environment": reported("process.env.STATE_FILE"),
    "any name that a store loads and saves": pair('"peers.json"', " // <- inPlace"),
    "a helper that is given the path": `${FS}
      const dump = (file, value) => fs.writeFileSync(file, JSON.stringify(value)); // <- inPlace
      dump("package.json", {}); dump("queue.json", []);`,
    "such a helper once, for its callers in other files": {
      "files.ts": `${FS} export const writeData = (file, value) => fs.writeFileSync(file, JSON.stringify(value)); // <- inPlace`,
      "main.ts": `import { writeData } from "./files.ts";\nwriteData("queue.json", []);\nwriteData("jobs.json", {});`,
    },
    "a helper for any text in another file, at the call": {
      "main.ts": `import { writeText } from "./files.ts";\nwriteText("queue.json", JSON.stringify([])); // <- inPlace\nwriteText("tsconfig.json", JSON.stringify({}));`,
      "files.ts": `${FS} export const writeText = (file, text) => fs.writeFileSync(file, text);`,
    },
    "such a helper whose file speaks of the name too": {
      "main.ts": `import { writeData } from "./files.ts";\nwriteData("old/queue.json", []); // <- inPlace`,
      "files.ts": `${FS} const dump = (file, value) => fs.writeFileSync(file, JSON.stringify(value));
        export const writeData = (file, value) => dump(file, value); // Such as queue.json.`,
    },
    "an import under another name": `import { writeFile as put } from "fs/promises";\nawait put("state.json", JSON.stringify(a)); // <- inPlace`,
    "CommonJS and fs-extra": {
      "main.cjs": `const fse = require("fs-extra");\nfse.writeJsonSync("jobs.json", []); // <- inPlace`,
    },
    "one temporary name for every writer": staged('"state.json.tmp"', " // <- sharedName"),
    "the same in synchronous code, where the package tells its other writers by their pid": {
      "main.ts": `${FS} fs.writeFileSync("state.json.tmp", JSON.stringify({})); // <- sharedName\nfs.renameSync("state.json.tmp", "state.json");`,
      "files.ts": `${FS} export function put(file) { const next = \`\${file}.\${process.pid}.tmp\`; fs.renameSync(next, file); }`,
    },
  });

  itReportsInStrictOnly(RULE, {
    "a store in a folder of settings": pair('path.join(CONFIG_DIR, "peers.json")', " // <- inPlace"),
  });

  itReports(RULE, {
    "not a manifest": pair('"package.json"'),
    "not configuration": pair('"app.config.json"'),
    "not a cache": pair('".cache/state.json"'),
    "not what is called a cache": pair('"models.json"', "", ["loadCache", "saveCache"]),
    "not a file that some tool edits": pair('"site.json"', "", ["inspect", "patch"]),
    "not build output": save('path.join("dist", "tasks.json")'),
    "not a file that nobody is known to read": save('"people.json"'),
    "not a file of the caller's choice": save("dir"),
    "not a file with a new name each time": save("`sessions/${Date.now()}.json`"),
    "not text": `${FS} fs.writeFileSync("state.json", "{}"); fs.writeFileSync("plan.md", JSON.stringify(1));`,
    "not an exclusive create": `${FS} fs.writeFileSync("state.json", JSON.stringify({}), { flag: "wx" });`,
    "not an empty start for a missing file": `${FS} if (!fs.existsSync("state.json")) fs.writeFileSync("state.json", JSON.stringify({ jobs: [] }));`,
    "not a first version that a helper writes": `${FS}
      const start = (file) => fs.writeFileSync(file, JSON.stringify({ since: new Date() }));
      const file = path.join(dir, "state.json");
      if (!fs.existsSync(file)) start(file);`,
    "not in each caller of a helper that names the file itself": {
      "main.ts": `import { loadAll } from "./scripts/files.ts";\nloadAll("tasks.json"); log("state.json");`,
      "scripts/files.ts": `${FS} const dump = (file, value) => fs.writeFileSync(file, JSON.stringify(value));
        export const loadAll = (file) => dump(path.join(path.dirname(file), "state.json"), { file });`,
    },
    "not a one-off script": { "scripts/seed.ts": save('"state.json"') },
    "not a temporary name of its own": staged("`state.json.${process.pid}.tmp`"),
    "not one temporary name for writers that take turns": `${staged('"state.json.tmp"')} export const add = (value) => mutex.runExclusive(() => put(value));`,
    "not one behind a busy flag": `${staged('"state.json.tmp"')} let saving = false;
      export async function add(value) { if (saving) return; saving = true; await put(value); saving = false; }`,
    "not an atomic library": `import write from "write-file-atomic"; import fs from "fs"; fs.readFileSync("state.json"); await write("state.json", JSON.stringify({}));`,
  });

  it("reports a shared name in synchronous code in strict only", () => {
    const sample = `${FS} fs.writeFileSync("state.json.tmp", JSON.stringify({})); fs.renameSync("state.json.tmp", "state.json");`;
    assert.deepEqual([findings(RULE, sample).length, findings(RULE, sample, "strict").length], [0, 1]);
  });

  it("names the file, not the null that its variable starts with", () => {
    const sample = `${FS} let file = null; file = "state.json"; fs.writeFileSync(file, JSON.stringify(a));`;
    assert.equal(findings(RULE, sample)[0].data.file, "`state.json`");
  });

  describe("its fix", () => {
    const { fix, programs } = fixer(import.meta.dirname, RULE);

    it("keeps a synchronous call synchronous, and drops the import that it leaves unused", () => {
      const { text } = fix(
        save('path.join(dir, "state.json")'),
        `writeFileAtomicSync(path.join(dir, "state.json"), JSON.stringify(value));`,
      );
      assert.doesNotMatch(text, /node:fs/);
    });

    it("takes the place of the temporary name and the rename", () => {
      const { text } = fix(staged('"state.json.tmp"'), `await writeFileAtomic("state.json", JSON.stringify(value)); }`);
      assert.doesNotMatch(text, /rename|next/);
    });

    it("takes a temporary name that a helper makes, unless the helper also acts", () => {
      const madeBy = (body) =>
        `let made = 0; const beside = (name: string) => ${body};\n${staged('beside("state.json")')}`;
      const after = (body) => fixed(madeBy(body), { rule: RULE }).text;
      assert.doesNotMatch(after("`${name}.tmp`"), /const next/);
      assert.match(after("{ made++; return `${name}.tmp`; }"), /beside\("state.json"\)/);
    });

    it("writes what fs-extra wrote, in the file's module style", () => {
      const { text } = fixed({
        "main.cjs": `const fse = require("fs-extra");\nfse.writeJsonSync("jobs.json", [], { spaces: 2 });`,
      });
      assertHolds(
        text,
        `require("surefoot-runtime/file")`,
        `writeFileAtomicSync("jobs.json", JSON.stringify([], null, 2) + "\\n")`,
      );
    });

    it("offers nothing for a callback, or where the folder is made too", () => {
      assertNoFix(RULE, `${FS} fs.writeFile("state.json", JSON.stringify({}), done);`);
      assertNoFix(RULE, `import fs from "fs-extra"; await fs.outputJson("a/state.json", {});`);
    });

    it("is unsafe, as a watcher may lie elsewhere", () => {
      assert.match(fix(save('path.join(dir, "state.json")')).applied[0].unsafe, /watcher/);
      fix(`${save('path.join(dir, "state.json")')}\nfs.watch("other.json", () => {});`);
    });

    const write = (data, options = "") => `await fs.promises.writeFile("state.json", ${data}${options});`;
    const plain = write("JSON.stringify(a)");
    const withheld = {
      "a file that is watched": `${plain} fs.watch("state.json", reload);`,
      "a folder that is watched": `import { watch as follow } from "chokidar"; ${plain} follow(dir);`,
      "a file that is held open": `const held = fs.openSync("state.json", "r"); ${plain}`,
      "a list of pieces": write("[JSON.stringify(a), end]"),
      "a mode that is a string": write("JSON.stringify(a)", ', { mode: "600" }'),
      "a flag": write("JSON.stringify(a)", ', { flag: "w+" }'),
      "a mode that the rename put in place": staged('"state.json.tmp"').replace(
        "(value))",
        "(value), { mode: 0o600 })",
      ),
      "a temporary file in another folder": staged('"staging/next.json"'),
    };
    for (const [kind, code] of Object.entries(withheld))
      it(`offers nothing for ${kind}`, () => assertNoFix(RULE, `${FS} ${code}`));

    it("leaves code that compiles under strict", () => programs.assertAllCompile());
  });
});
