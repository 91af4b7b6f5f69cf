import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { folderWith } from "../project/folder.ts";
import { fixer } from "./compile.ts";
import { assertHolds, assertNoFix, findings, fixed, itReports, itReportsInStrictOnly } from "./samples.ts";

const RULE = "require-validated-handoff";
const FS = `import fs from "node:fs";`;
const PARSE = `JSON.parse(fs.readFileSync("state.json", "utf8"))`;
const SAVE = `export const save = (value: object) => fs.writeFileSync("state.json", JSON.stringify(value));`;
const load = (body, type = "") => `${FS}\nexport function load()${type} {\n  ${body}\n}\n`;
const checked = (test) => load(`const state = ${PARSE}; ${test} return state;`);
const child = (
  listener,
  use = "JSON.parse(text).id",
  command = "lister",
) => `import { spawn } from "node:child_process";
export function run(done: (value: unknown) => void) {
  const child = spawn("${command}");
  let text = "";
  ${listener}
  child.on("close", () => done(${use}));
}`;
const fromReader = (options, mark = "") => `export async function ask(response) {
  const reader = response.body.getReader();
  let rest = "";
  const text = new TextDecoder();
  for (;;) {
    const { done, value } = await reader.read();
    if (done) break;
    const lines = (rest + text.decode(value${options})).split("\\n");${mark}
    rest = lines.pop();
    for (const line of lines) show(JSON.parse(line).content);
  }
}`;

describe(RULE, () => {
  describe("parsed and trusted", () => {
    itReports(RULE, {
      "a cast": load(`return ${PARSE} as State; // <- trusted`),
      "not what npm says about a package named after an agent": `import { execSync } from "node:child_process";
 export const version = () => JSON.parse(execSync("npm list my-agent --json", { encoding: "utf8" })).dependencies.x.version;`,
      "a member of a member": load(`const state = ${PARSE}; // <- trusted\n state.jobs.push(1);`),
      "each line of a file": load(
        `return fs.readFileSync("queue.jsonl", "utf8").split("\\n").map((line) => JSON.parse(line)); // <- trusted`,
      ),
      "a parse in then": load(`return fs.promises.readFile("state.json", "utf8").then(JSON.parse); // <- trusted`),
      "fs-extra": `import fs from "fs-extra";\nexport const load = () => fs.readJson("handoff/plan.json"); // <- trusted`,
      "an agent's output": `import { execFileSync } from "child_process";\nexport const ask = () => JSON.parse(execFileSync("review-agent").toString()); // <- trusted`,
      "not the journal of a tool for migrations": load(`return ${PARSE};`).replace("state", "migrations/journal"),
      "not one field that is asked for before its use": load(
        `const state = ${PARSE}; if (state.result) return state.result.toString(); return "";`,
      ),
      "another field than the one that was asked for": load(
        `const state = ${PARSE}; // <- trusted\nif (state.result) return state.jobs.join(); return "";`,
      ),
      "not a schema": load(`return State.parse(${PARSE});`),
      "not a type guard": checked("if (!isState(state)) throw new Error();"),
      "not a test of types": checked(`if (typeof state.id !== "string") throw new Error();`),
      "not a test of required fields": checked("if (!state.id) throw new Error();"),
      "not a test of the version": checked("if (state.version !== 2) throw new Error();"),
      "not a check by the caller": `${load(`return ${PARSE};`)} State.parse(load());`,
      "not the type unknown": load(`return ${PARSE};`, ": unknown"),
      "not a reader that relies on nothing": load(`if (${PARSE}?.flags?.on === true) console.log("on");`),
      "not data that is only sent on": load(`res.json(${PARSE});`),
      "not configuration": load(`return JSON.parse(fs.readFileSync("settings.json", "utf8"));`),
      "not a system's tool whose arguments name an agent": `import { execSync, execFileSync } from "child_process";
        export const token = () => JSON.parse(execSync('security find-generic-password -s "Claude Code" -w')).token;
        export const state = () => JSON.parse(execFileSync("docker", ["inspect", "agent"])).State;`,
      "not a tool with a settled format": `import { execSync } from "child_process"; export const list = () => JSON.parse(execSync("npm ls --json"));`,
    });
  });

  itReportsInStrictOnly(RULE, {
    "what the same module wrote": load(`return ${PARSE} as State; // <- trusted`) + SAVE,
    "what another module of the package wrote": {
      "main.ts": load(`return ${PARSE} as State; // <- trusted`),
      "save.ts": FS + SAVE,
    },
    "a loss that a comment accepts":
      load(`try {\n return State.parse(${PARSE}); // <- emptied\n } catch { /* Corrupt: start again. */ return {}; }`) +
      SAVE,
    "the text of a fixed program that is handed on": child(
      `child.stdout.on("data", (chunk) => { text += chunk; }); // <- split`,
    ).replace("done(JSON.parse(text).id)", "resolve(text)"),
    "the answer to a plain request": `import https from "node:https"; https.get(url, (res) => { let text = "";
      res.on("data", (chunk) => (text += chunk)); // <- split
      res.on("end", () => show(JSON.parse(text))); });`,
  });

  describe("damage read as empty", () => {
    const forgiving = (handling, mark = "") =>
      load(`try {\n return State.parse(${PARSE});${mark}\n } catch (error) { ${handling} }`);
    itReports(RULE, {
      "a default for every error": forgiving("return {};", " // <- emptied"),
      "a default before a save": forgiving("console.warn(error); return [];", " // <- emptied") + SAVE,
      "not a null, which says that the state is not known": forgiving("return null;") + SAVE,
      "not a backup that is taken before a save": `${FS} export function save(value) {
 try { const old = State.parse(${PARSE}); backUp(old); } catch {}
 fs.writeFileSync("state.json", JSON.stringify(value)); }`,
      "not a default for a missing file alone":
        forgiving(`if (error.code === "ENOENT") return {}; throw error;`) + SAVE,
      "not a file that is set aside": forgiving(`fs.renameSync("state.json", "broken"); return {};`) + SAVE,
      "not a write that is skipped too": load(
        `try { fs.writeFileSync("state.json", JSON.stringify(State.parse(${PARSE}))); } catch {}`,
      ),
    });
  });

  describe("text decoded chunk by chunk", () => {
    const listen = (body, mark = " // <- split") => `child.stdout.on("data", (chunk) => { ${body} });${mark}`;
    itReports(RULE, {
      toString: child(listen("text += chunk.toString();")),
      "adding to a string": child(listen("text += chunk;")),
      "a for await loop": child("for await (const chunk of child.stdout) text += String(chunk); // <- split").replace(
        "function",
        "async function",
      ),
      "standard input": `let text = "";\nprocess.stdin.on("data", (chunk) => (text += chunk)); // <- split\nprocess.stdin.on("end", () => JSON.parse(text));`,
      "the text of any program that is handed on": `import { spawn } from "node:child_process";
        export const run = (program) => new Promise((resolve) => { const child = spawn(program); let text = "";
        child.stdout.on("data", (chunk) => { text += chunk; }); // <- split
        child.on("close", () => resolve({ text })); });`,
      "a request's body": `import http from "node:http"; http.createServer((req) => { let text = "";
        req.on("data", (chunk) => (text += chunk)); // <- split
        req.on("end", () => answer(JSON.parse(text))); });`,
      "a listener with a name, on a stream that is passed in": `export function listen(stream) { let text = "";
        const take = (chunk: Buffer) => { text += chunk.toString(); }; // <- split
        stream.on("data", take).on("end", () => answer(JSON.parse(text))); }`,
      "a response's reader": fromReader("", " // <- split"),
      "not a decoder that is told of the stream": fromReader(", { stream: true }"),
      "not after setEncoding": child(`child.stdout.setEncoding("utf8"); ${listen("text += chunk;", "")}`),
      "not bytes that are joined first": child(
        listen("chunks.push(chunk);", ""),
        "JSON.parse(Buffer.concat(chunks).toString())",
      ),
      "not a decoder": child(listen("text += decoder.write(chunk);", "")),
      "not output that is only shown": child(listen("text += chunk;", ""), "console.log(text)"),
    });
  });

  describe("its fix", () => {
    it("tests the fields of a type from another file", () => {
      const main = `import type { Job } from "./types.js";\n${load(`return ${PARSE};`, ": Job[]")}`;
      assert.match(
        fixed({ "main.ts": main, "types.ts": "export interface Job { id: string }" }).text,
        /typeof item\.id/,
      );
    });

    const { fix, programs } = fixer(import.meta.dirname, RULE);

    it("indents a type of several lines where it repeats it", () => {
      const { text } = fix(load(`return ${PARSE};`, ": {\n  id: string;\n}"));
      assert.ok(text.includes("  return value as {\n    id: string;\n  };"), text);
    });

    it("tests the written type, as far as it can be read", () => {
      const types = `type Kind = "a" | "b"; interface Step { kind: Kind; next?: Step[]; at: Date; "x-y": number | null }
        interface Plan { steps: Step[]; byId: Record<string, { done: boolean }> }`;
      fix(
        load(`return ${PARSE} as Plan;`) + types,
        `return checkPlan(${PARSE});`,
        `(item.kind === "a" || item.kind === "b")`,
        `(typeof item["x-y"] === "number" || item["x-y"] === null)`,
        "Object.values(value.byId).every(",
      );
    });

    it("adds one helper for two reads", () => {
      const { text } = fix(
        `${load(`const a: { id: string } = ${PARSE};\n return a;`)}export const other = (): { n: number } => ${PARSE};`,
      );
      assert.equal(text.match(/function isRecord/g).length, 1);
    });

    it("starts afresh only when the file is missing, and refuses a wrong shape", async () => {
      const source = `${FS}\nexport function load(dir) {\n  try {\n    return JSON.parse(fs.readFileSync(dir + "/state.json", "utf8"));\n  } catch {\n    return { jobs: [] };\n  }\n}\n`;
      const folder = folderWith({ "main.mjs": fixed({ "main.mjs": source }).text });
      const repaired = await import(pathToFileURL(join(folder, "main.mjs")).href);
      const holding = (text) => () => (writeFileSync(join(folder, "state.json"), text), repaired.load(folder));
      assert.deepEqual(repaired.load(folder), { jobs: [] });
      assert.deepEqual(holding('{"jobs":[1],"more":2}')(), { jobs: [1], more: 2 });
      assert.throws(holding('{"jobs":['), SyntaxError);
      assert.throws(holding('{"jobs":{}}'), TypeError);
    });

    for (const [form, path, handling] of [
      ["a block of its own", "file", "{\n    return [];\n  }"],
      ["one line", 'join(dir, "state.json")', "{ return []; }"],
      ["an empty block", "inner", "{}\n  return [];"],
    ]) {
      it(`keeps a copy of a damaged file and goes on, with a catch in ${form}`, async () => {
        const source = `import { readFile, writeFile } from "node:fs/promises";\nimport { join } from "node:path";
export async function load(dir) {
  const file = join(dir, "state.json");
  try {
    const inner = join(dir, "state.json");
    return JSON.parse(await readFile(${path}, "utf8"));
  } catch ${handling}
}
export const save = (dir, all) => writeFile(join(dir, "state.json"), JSON.stringify(all));\n`;
        const folder = folderWith({ "main.mjs": fixed({ "main.mjs": source }, { rule: RULE }).text });
        const { load, save } = await import(pathToFileURL(join(folder, "main.mjs")).href);
        assert.deepEqual([await load(folder), readdirSync(folder)], [[], ["main.mjs"]]);
        writeFileSync(join(folder, "state.json"), '["paid", "se');
        const [logged, { error }] = [[], console];
        console.error = (line) => logged.push(line);
        await load(folder)
          .then((all) => save(folder, all))
          .finally(() => (console.error = error));
        assert.equal(readFileSync(join(folder, "state.json.damaged"), "utf8"), '["paid", "se');
        assert.match(logged.join(), /state\.json cannot be read/);
      });
    }

    it("has a stream's own decoder keep half a character", () => {
      const { text, applied } = fixed(fromReader(""), { rule: RULE });
      assert.deepEqual([text.trim(), applied[0].unsafe], [fromReader(", { stream: true }"), undefined]);
      assertNoFix(RULE, fromReader("").replace("text.decode", "new TextDecoder().decode"));
      assertNoFix(RULE, `const text = new TextDecoder();\n${fromReader("").replace(/const text = .*/, "")}`);
    });

    it("throws in the branch that already logs the other errors", () => {
      const test = `if ((error as NodeJS.ErrnoException).code !== "ENOENT")`;
      const { text } = fixed(
        load(`try {
    const jobs: unknown = ${PARSE};
    return Array.isArray(jobs) ? jobs : [];
  } catch (error) {
    ${test} {
      console.warn(error);
    }
    return [];
  }`) + SAVE,
        { rule: RULE, choice: 1 },
      );
      assertHolds(text, `${test} { console.warn(error); throw error; } return [];`);
      assert.equal(text.match(/ENOENT/g).length, 1);
    });

    it("has the stream decode its text", () => {
      fix(
        child(`child.stdout.on("data", (chunk: Buffer) => { text += chunk.toString("utf8"); });`),
        `child.stdout.setEncoding("utf8"); child.stdout.on("data", (chunk: string) => { text += chunk; });`,
      );
    });

    describe("of a stream", () => {
      const LISTEN = `child.stdout.on("data", (chunk) => { text += chunk; });`;
      const riskOf = (sample) => fixed(sample, { rule: RULE }).applied[0].unsafe;

      it("is safe where every use is in sight", () => {
        const quiet = `child.stderr.pipe(process.stderr); child.stdout.on("end", done); child.stdin.end(); child.kill();`;
        assert.equal(riskOf(child(LISTEN + quiet)), undefined);
      });

      const needsBytes = {
        "an offset": LISTEN.replace("+= chunk", `+= chunk.toString("utf8", 4)`),
        "a tagged template": LISTEN.replace("chunk; }", "chunk; show`${chunk}`; }"),
      };
      for (const [kind, listener] of Object.entries(needsBytes))
        it(`is not offered where ${kind} counts on bytes`, () => assertNoFix(RULE, child(listener)));

      it("does not name the stream before the statement that declares the child", () => {
        const declared = `const child = spawn("a"), output = ${LISTEN}`;
        const sample = `import { spawn } from "node:child_process"; let text = "";\n${declared} child.on("close", () => JSON.parse(text));`;
        assert.doesNotMatch(fixed(sample, { rule: RULE }).text, /setEncoding/);
      });

      it("keeps apart a line that starts with a bracket, in code with no semicolons", () => {
        const sample = `import { spawn } from "node:child_process"
export async function run() {
  let text = ""
  const child = spawn("a")
  await new Promise((done) => {
    (child.stdout).on("data", (chunk) => { text += chunk }).on("end", done)
  })
  return JSON.parse(text)
}`;
        const [{ edits }] = findings(RULE, sample)[0].repair().fixes[0].files;
        assert.match(edits[0].text, /setEncoding\("utf8"\);/);
      });

      const reachable = {
        "the child is returned": child(`${LISTEN} if (done) return child;`),
        "the child is returned by a chain": child(`${LISTEN} if (done) return child.on("error", done);`),
        "the child is stored": child(`${LISTEN} running.child = child;`),
        "the child is exported": `import { spawn } from "node:child_process"; export const child = spawn("a"); let text = "";\n${LISTEN} child.on("close", () => JSON.parse(text));`,
        "it is standard input": `let text = "";\nprocess.stdin.on("data", (chunk) => (text += chunk));\nprocess.stdin.on("end", () => JSON.parse(text));`,
        "its bytes are shown": child(LISTEN.replace("text +=", "process.stdout.write(chunk); text +=")),
      };
      for (const [kind, sample] of Object.entries(reachable))
        it(`decodes for itself, which is safe, where ${kind}`, () => {
          assert.equal(riskOf(sample), undefined);
          assert.doesNotMatch(fixed(sample, { rule: RULE }).text, /setEncoding/);
        });

      const readers = [
        "child.stdout?.pipe(file);",
        "pipeline(child.stdout, file);",
        "const out = child.stdout; out.on('data', keep);",
        "const { stdout } = child; stdout.once('data', keep);",
        "child.stdio[1].pipe(file);",
        "createInterface({ input: child.stdout });",
        "record(child);",
        "void (async () => { for await (const part of child.stdout) keep(part); })();",
      ];
      const ownBytes = [
        LISTEN.replace("text +=", "size += chunk.length; text +="),
        LISTEN.replace("text +=", "file.write(chunk); text +="),
        LISTEN.replace("+= chunk", "+= (chunk as Buffer).toString()"),
        `child.stdout.on("data", function (chunk) { text += chunk; arguments[0].readUInt8(0); });`,
      ];
      for (const code of [...readers.map((reader) => LISTEN + reader), ...ownBytes])
        it(`leaves the stream its bytes, and decodes for itself, in ${code.replace(LISTEN, "")}`, () => {
          const { text, applied } = fixed(child(code), { rule: RULE });
          assertHolds(text, 'const decoder = new StringDecoder("utf8");', "text += decoder.write(chunk);");
          assert.doesNotMatch(text, /setEncoding/);
          assert.equal(applied[0].unsafe, undefined);
        });

      it("names a decoder after its chunk where the plain name is taken", () => {
        const { text } = fixed(child(`const decoder = 1; record(child, decoder); ${LISTEN}`), { rule: RULE });
        assertHolds(text, "text += chunkDecoder.write(chunk);");
      });

      it("gives a decoder no chunk twice, and skips none", () => {
        for (const body of ["text += chunk; log += chunk;", "if (isOn) text += chunk;"])
          assertNoFix(RULE, child(`child.stdout.on("data", (chunk) => { ${body} }); record(child);`));
      });

      const halves = `Buffer.from([34, 195]), Buffer.from([169, 34])`;
      const splitters = {
        "beside another reader": `import { spawn } from "node:child_process";
          export const run = () => new Promise((done) => {
            const child = spawn(process.execPath, ["-e", ""]);
            let text = "";
            child.stdout.on("data", (chunk) => { text += chunk.toString(); });
            child.stdout.on("data", (bytes) => bytes.readUInt8(0));
            for (const half of [${halves}]) child.stdout.emit("data", half);
            child.on("close", () => done(JSON.parse(text)));
          });`,
        "with a new TextDecoder for each chunk": `export async function run() {
            const response = new Response(ReadableStream.from([${halves}]));
            let text = "";
            for await (const chunk of response.body) {
              text += new TextDecoder().decode(chunk);
            }
            return JSON.parse(text);
          }`,
      };
      for (const [kind, sample] of Object.entries(splitters))
        it(`joins a character that is cut in two, ${kind}`, async () => {
          const { original, text } = fixed(sample, { rule: RULE, preset: "strict" });
          const folder = folderWith({ "before.mjs": original, "after.mjs": text });
          const run = async (name) => (await import(pathToFileURL(join(folder, name)).href)).run();
          assert.notEqual(await run("before.mjs"), "é");
          assert.equal(await run("after.mjs"), "é");
        });
    });

    it("adds no check whose refusal would pass for a missing file", () => {
      assertNoFix(RULE, load(`try { return ${PARSE} as { id: string }; } catch { return null; }`));
    });

    it("keeps a catch that a missing file reaches as an error of the program's own", () => {
      const body = `try { if (!fs.existsSync("state.json")) throw new Error("none"); return State.parse(${PARSE}); } catch { return {}; }`;
      assertNoFix(RULE, load(body));
    });

    it("offers nothing where the code states no shape", () => {
      assertNoFix(RULE, load(`return ${PARSE};`));
      assertNoFix(RULE, load(`return ${PARSE} as T;`).replace("load()", "load<T>()"));
    });

    it("leaves code that compiles under strict", () => programs.assertAllCompile());
  });
});
