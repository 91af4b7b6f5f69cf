import assert from "node:assert/strict";
import { assertHolds, fixed } from "./samples.ts";

const PAY = `fetch("/pay", { method: "POST", body, headers: { "Idempotency-Key": crypto.randomUUID() } })`;
const KEYED = PAY.replace("crypto.randomUUID()", `intentKey("pay: POST /pay", { body })`);

describe("a fix keeps the form of a file", () => {
  it("keeps quotes, tabs, line ends and the lack of semicolons", () => {
    const lines = (...parts) => parts.join("\r\n");
    const head = ["import { tool } from 'ai'"];
    const open = ["", "tool({", "\texecute: async ({ id, título }) => {"];
    const put = "await fetch(`/o/${id}`, { method: 'PUT', body: JSON.stringify({ título, state: 'done' }) })";
    const { text } = fixed(
      lines(
        ...head,
        ...open,
        `\t\t${put}`,
        "\t\treturn `🎉 Order ${id} is now done, and nothing more is needed`",
        "\t},",
        "})",
        "",
      ),
      { preset: "strict" },
    );
    assert.equal(
      text,
      lines(
        ...head,
        "import { httpResult } from 'surefoot-runtime'",
        ...open,
        `\t\tconst response = ${put}`,
        "\t\tif (!response.ok) throw new Error(`PUT /o/* answered ${response.status}`)",
        "\t\treturn httpResult(response, {",
        "\t\t\tdelta: { título: { to: título }, state: { to: 'done' } },",
        "\t\t\tmessage: `🎉 Order ${id} is now done, and nothing more is needed`,",
        "\t\t})",
        "\t},",
        "})",
        "",
      ),
    );
  });

  it("uses require in CommonJS, after the shebang and the directives", () => {
    const { text } = fixed({ "main.js": `#!/usr/bin/env node\n"use strict";\nexports.pay = (body) => ${PAY};\n` });
    assert.equal(
      text,
      `#!/usr/bin/env node\n"use strict";\nconst { intentKey } = require("surefoot-runtime");\nexports.pay = (body) => ${KEYED};\n`,
    );
  });

  it("puts a first import below a licence, and above the comment of the first function", () => {
    const { text } = fixed(`// Licence\n\n/** Pays. */\nexport const pay = (body) => ${PAY};\n`);
    assert.equal(
      text,
      `// Licence\n\nimport { intentKey } from "surefoot-runtime";\n\n/** Pays. */\nexport const pay = (body) => ${KEYED};\n`,
    );
  });

  it("imports once, and under another name where the file has its own", () => {
    const { text } = fixed(
      `import { observe } from "surefoot-runtime";\nexport const pay = (body, intentKey) => ${PAY};\nexport const undo = (body) => ${PAY};\n`,
    );
    assert.match(text, /^import \{ intentKey as surefootIntentKey, observe \} from "surefoot-runtime";\nexport/);
    assert.equal(text.match(/surefootIntentKey\(/g).length, 2);
  });

  it("imports among the packages, and leaves a list that is not sorted in its order", () => {
    const pay = `export const pay = (body) => ${PAY};\n`;
    assertHolds(
      fixed(`import "dotenv/config";\nimport { log } from "./log.ts";\n${pay}`).text,
      'import "dotenv/config"; import { intentKey } from "surefoot-runtime"; import { log }',
    );
    assertHolds(fixed(`import { withLock, observe } from "surefoot-runtime";\n${pay}`).text, "observe, intentKey }");
  });

  it("removes only the imports that it left unused", () => {
    const body = `export const pay = (body) => ${PAY.replace("crypto.randomUUID()", "v4()")};\nv5();\n`;
    assert.match(
      fixed(`import { v4, v5 } from "uuid"; // ids\n${body}`).text,
      /^import \{ v5 \} from "uuid"; \/\/ ids\nimport \{ intentKey/,
    );
    assert.match(fixed(`import {\n  v5,\n  v4,\n} from "uuid";\n${body}`).text, /^import \{\n {2}v5,\n\} from "uuid";/);
    assert.match(fixed(`import { v4 } from "uuid";\n${body}v4();\n`).text, /^import \{ v4 \} from "uuid";/);
  });

  it("keeps every comment", () => {
    const { text, original } = fixed(`
      import { generateText } from "ai"; // 1
      server.registerTool("refund", { inputSchema }, async ({ id, reason }) => {
        // 2
        const order = await (await fetch(/* 3 */ \`/orders/\${id}\`)).json(); // 4
        await generateText({ prompt: order.note });
        /* 5 */
        await fetch("/refunds", { method: "POST", body: JSON.stringify({ id, reason, total: order.total }), headers: {
          "Idempotency-Key": crypto.randomUUID(/* 6 */), // 7
        } }); // 8
        return {
          // 9
          content: [{ type: "text", /* 10 */ text: "Refunded" /* 11 */ }], // 12
        };
      });`);
    const comments = (code) => code.match(/\/[/*] \d+/g).sort();
    assert.deepEqual(comments(text), comments(original));
  });

  it("writes the user's names as text", () => {
    const name = `a"b'c\\d\n\u2028\${x}`;
    for (const quote of [JSON.stringify, (value) => `'${value.replace(/['\\]/g, "\\$&").replace("\n", "\\n")}'`]) {
      const strings = ["a", "b", "c", "d", "e"].map((one) => quote(one)).join();
      const { text } = fixed(`[${strings}]; server.tool(${quote(name)}, shape, ({ body }) => ${PAY});`);
      const literal = /intentKey\((.*), \{\s*body/s.exec(text)[1];
      assert.equal(new Function(`return ${literal}`)(), `${name}: POST /pay`);
    }
  });
});
