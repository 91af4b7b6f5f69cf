import assert from "node:assert/strict";
import { join } from "node:path";
import { RANDOM_KEY, surefoot } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";

const named = (name, body) => `server.registerTool(${JSON.stringify(name)}, {}, async () => { ${body} });\n`;

describe("surefoot tools", () => {
  it("prints a table whose columns line up in any script", () => {
    const folder = folderWith({
      "a.ts": RANDOM_KEY,
      "b.js": named("退款", "await bank.wire();") + named("ping", "return 1;"),
    });
    const { stdout, status } = surefoot(folder, "tools");
    assert.equal(status, 0);
    assert.deepEqual(stdout.split("\n"), [
      "Tool    Place   Keyed    Versioned  Structured  Effects",
      "refund  a.ts:7  no       n/a        yes         refunds.create",
      "退款    b.js:1  unknown  unknown    unknown     not traced: bank.wire",
      "ping    b.js:2  n/a      n/a        n/a         read-only",
      "",
      "3 tools: 1 with effects, 1 read-only, 1 not fully traced.",
      "",
    ]);
  });

  it("prints JSON, the same for a file with a byte-order mark and CRLF", () => {
    for (const text of [RANDOM_KEY, `\uFEFF${RANDOM_KEY.replaceAll("\n", "\r\n")}`]) {
      const folder = folderWith({ "a.ts": text, "a.test.ts": text });
      const filePath = join(folder, "a.ts");
      assert.deepEqual(JSON.parse(surefoot(folder, "tools", "--format", "json", ".", "a.test.ts").stdout), [
        {
          ...{ name: "refund", filePath, line: 7, column: 23 },
          effects: [
            {
              call: "refunds.create",
              kind: "create",
              consequence: "money",
              inferred: false,
              filePath,
              line: 11,
              column: 24,
            },
          ],
          untraced: [],
          ...{ keyed: "no", versioned: "n/a", structured: "yes" },
        },
      ]);
    }
  });

  it("lists a tool once when its work is done in another file", () => {
    const folder = folderWith({
      "main.js": `import { pay } from "./pay.js";\n${named("pay_invoice", "return pay();")}`,
      "pay.js": 'export async function pay() { return { content: [{ type: "text", text: "Paid" }] }; }',
    });
    assert.deepEqual(
      JSON.parse(surefoot(folder, "tools", "--format", "json").stdout).map(({ name }) => name),
      ["pay_invoice"],
    );
  });

  it("lets no name steer the terminal", () => {
    const folder = folderWith({ "a.js": named("a\u001b[2J\u009b\u202eb", "") });
    for (const format of ["pretty", "json"])
      assert.deepEqual(
        [...surefoot(folder, "tools", "--format", format).stdout].filter((char) => "\u001b\u009b\u202e".includes(char)),
        [],
      );
  });

  it("names a file that it cannot read, lists the rest, and fails", () => {
    const { stdout, stderr, status } = surefoot(folderWith({ "a.ts": RANDOM_KEY, "b.ts": "const =" }), "tools");
    assert.deepEqual([status, /^refund/m.test(stdout)], [1, true]);
    assert.match(stderr, /^b\.ts:1:7: Its tools are not listed\. Parsing error/);
  });

  it("says so when there are none, and refuses wrong use", () => {
    const folder = folderWith({ "a.ts": "" });
    assert.equal(surefoot(folder, "tools").stdout, "No tools found in 1 file.\n");
    assert.deepEqual(
      [surefoot(folder, "tools", "gone").status, surefoot(folder, "tools", "--format", "xml").status],
      [2, 2],
    );
  });
});
