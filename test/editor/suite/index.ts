import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** VS Code calls this in its extension host. */
export async function run() {
  const results = [];
  try {
    const { default: Mocha } = await import("mocha");
    const mocha = new Mocha({ timeout: 120_000, reporter: function silent() {} });
    mocha.suite.emit("pre-require", globalThis, "suite", mocha);
    await import("./features.ts");
    await new Promise((resolve) =>
      mocha
        .run(resolve)
        .on("pass", ({ title }) => results.push({ title }))
        .on("fail", ({ title }, error) => results.push({ title, failure: error.stack })),
    );
    if (results.length === 0) throw new Error("It has no tests");
  } catch (error) {
    results.push({ title: "the suite runs", failure: error.stack });
  }
  const file = join(__dirname, "results.json");
  writeFileSync(`${file}.part`, JSON.stringify(results));
  renameSync(`${file}.part`, file);
}
