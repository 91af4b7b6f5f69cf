import assert from "node:assert/strict";
import { join } from "node:path";
import { spellingsOf } from "../../eslint-plugin/src/analysis/signs/last-names.ts";
import { QuietFiles } from "../../eslint-plugin/src/check/quiet-files.ts";
import { createResolver } from "../../eslint-plugin/src/project/resolve.ts";
import { glanceAt } from "../../eslint-plugin/src/project/syntax-check.ts";
import { folderWith } from "../project/folder.ts";

function demandsOf(files, ...names) {
  const [folder, quiet] = [folderWith(files), new QuietFiles(createResolver())];
  return names.map((name) => {
    const [path, text] = [join(folder, name), files[name]];
    return quiet.demandOf(path, text, (look) => glanceAt(path, text, look));
  });
}

const using = (names, from) =>
  `import { ${names} } from "${from}"; export const f = async () => use(await ${names}());`;
const POSTS = `export const send = () => fetch("/orders", { method: "POST" });`;

describe("what checking a file takes", () => {
  const alone = {
    nothing: {
      "a request that only reads": `await fetch("/orders");`,
      "a file that is only read": `import fs from "node:fs"; await describe(fs.readFileSync("cat.png"));`,
      "a client's name with none of its methods": `const transport = new ChatTransport(); await transport.close();`,
      "a method that many things have": `import { a } from "b"; seen.delete(Array.from(a)); await Object.create(data);`,
      "an effect in a comment": `/**\n * stripe.refunds.create()\n */\n// prisma.user.update({ where })\nawait go();`,
    },
    everything: {
      "a request that writes": POSTS,
      "a named client with its method": `await transport.sendMail(mail);`,
      "code after a comment": `/* a\n * b */ await stripe.refunds.create({});`,
      "code after a string that looks like a comment": "x = `\n/*\n`; await stripe.refunds.create({}); /* */",
      "a file that is parsed": `import fs from "fs"; JSON.parse(fs.readFileSync(path));`,
      "a syntax error": "const = 1",
    },
    handlers: { "a tool with no effect": `import { tool } from "ai"; tool({ execute() {} });` },
  };
  for (const [demand, samples] of Object.entries(alone))
    for (const [title, text] of Object.entries(samples))
      it(`${demand}: ${title}`, () => assert.deepEqual(demandsOf({ "a.ts": text }, "a.ts"), [demand]));

  it("joins a client and its method from different files, also round a cycle", () => {
    const files = {
      "client.ts": `import "./mail.ts"; import mailer from "nodemailer"; export const client = mailer.make();`,
      "mail.ts": `import { client } from "./client.ts"; export const mail = () => client.sendMail();`,
      "a.ts": using("mail", "./mail.ts"),
      "b.ts": using("client", "./client.ts"),
    };
    assert.deepEqual(demandsOf(files, "a.ts", "b.ts"), ["everything", "everything"]);
  });

  it("takes from an index file only what is asked for", () => {
    const files = {
      "index.ts": `export { type Plain, plain } from "./plain.ts"; export { send as order } from "./posts.ts"; export * from "./posts.ts";`,
      "plain.ts": "export const plain = () => 1;",
      "posts.ts": POSTS,
      "a.ts": using("plain", "./index.ts"),
      "b.ts": using("order", "./index.ts"),
      "c.ts": using("send", "./index.ts"),
      "d.ts": `import * as all from "./index.ts"; use(await all.plain());`,
    };
    assert.deepEqual(demandsOf(files, "a.ts", "b.ts", "c.ts", "d.ts"), ["nothing", ...Array(3).fill("everything")]);
  });
});

describe("the names that a pattern of the catalog needs", () => {
  const expected = [
    [/(^|\.)chat\.(post|send)$/, [{ name: "(post|send)", before: ["chat"] }]],
    [
      /Command$|\.\w+\.add$/,
      [
        { name: "\\w*Command", before: [] },
        { name: "add", before: [] },
      ],
    ],
    [/^(Client\.)?send$/, [{ name: "send", before: [] }]],
    [/^(default)?$/, [{ name: undefined, before: [] }]],
    [/\.(orders\.pay|payOrder)$/, [{ name: undefined, before: [] }]],
    [/\.create/, [{ name: undefined, before: [] }]],
  ];
  for (const [pattern, spellings] of expected)
    it(String(pattern), () => assert.deepEqual(spellingsOf(pattern), spellings));
});
