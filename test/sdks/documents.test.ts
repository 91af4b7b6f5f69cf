import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { MongoClient } from "mongodb";
import { compiler } from "../rules/compile.ts";
import { fixed } from "../rules/samples.ts";
import { startMongod } from "./mongod.ts";

const DOC = `interface Doc { _id: string; body: string; title: string | null; version: number }`;

// The set-up of `docs` and `close`, and the write.
const CLIENTS = {
  MongoDB: [
    `import { MongoClient } from "mongodb"; const client = new MongoClient(process.env.DOCS_URL!);
    const docs = client.db().collection<Doc>("docs"); export const close = () => client.close();`,
    (filter) => `docs.updateOne(${filter}, { $set: { title } })`,
  ],
  Mongoose: [
    `import mongoose from "mongoose"; const connection = mongoose.createConnection(process.env.DOCS_URL!);
    const docs = connection.model("Doc", new mongoose.Schema<Doc>({ _id: String, body: String, title: String, version: Number }));
    export const close = () => connection.close();`,
    (filter) => `docs.findOneAndUpdate(${filter}, { title })`,
  ],
};

const FAULTS = {
  "by the version": [`{ _id: id }`, `console.assert(doc.version > 0);`, 2],
  "by the fields used": [`{ _id: id }`, ``, 1],
  "by a condition that was there, and was ignored": [`{ _id: id, version: doc.version }`, ``, 1],
};

const program = (setup, extra, write) => `${setup}
${DOC}
export async function retitle(id: string, askModel: (prompt: string) => Promise<string>) {
  const doc = await docs.findOne({ _id: id });
  if (!doc || doc.title !== null) return;
  ${extra}
  const title = await askModel(doc.body === "" ? "Name a blank page" : \`Name this: \${doc.body}\`);
  await ${write};
}
`;

describe("an inserted precondition, on MongoDB", () => {
  const programs = compiler(import.meta.dirname);
  let server, admin, docs, scratch;
  before(async () => {
    server = await startMongod();
    process.env.DOCS_URL = server.url;
    admin = new MongoClient(server.url);
    docs = admin.db().collection("docs");
    // Inside this folder, so that the programs find the SDKs.
    scratch = mkdtempSync(join(import.meta.dirname, "generated-"));
  });
  after(async () => {
    await admin?.close();
    await server?.stop();
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  });

  async function reset() {
    await docs.deleteMany({});
    await docs.insertMany(["a", "b"].map((_id) => ({ _id, body: "Old", title: null, version: 1 })));
  }

  for (const [name, [setup, write]] of Object.entries(CLIENTS)) {
    for (const [at, [how, [filter, extra, version]]] of Object.entries(FAULTS).entries()) {
      it(`${name} refuses a stale write, ${how}`, async () => {
        const { text } = fixed(program(setup, extra, write(filter)));
        assert.doesNotMatch(text, /guardDecision/);
        programs.add(text);
        const path = join(scratch, `${name}-${at}.ts`);
        writeFileSync(path, text);
        const { retitle, close } = await import(pathToFileURL(path).href);
        try {
          for (const change of [{ title: "By hand" }, { body: "New" }]) {
            await reset();
            const edit = () => docs.updateOne({ _id: "a" }, { $set: { ...change, version: 2 } }).then(() => "By model");
            await assert.rejects(retitle("a", edit), { name: "StaleDecisionError" });
            assert.notEqual((await docs.findOne({ _id: "a" })).title, "By model");
          }
          await reset();
          await retitle("a", async () => "By model");
          assert.deepEqual(await docs.find().sort("_id").toArray(), [
            { _id: "a", body: "Old", title: "By model", version },
            { _id: "b", body: "Old", title: null, version: 1 },
          ]);
        } finally {
          await close();
        }
      });
    }
  }

  it("compiles under strict", () => programs.assertAllCompile());
});
