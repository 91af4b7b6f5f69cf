import assert from "node:assert/strict";
import { build } from "esbuild";
import { join } from "node:path";
import { quickFlatMap } from "../../scripts/quick-flat-map.mjs";
import { folderWith } from "./folder.ts";

const ROWS = "const rows = [[1, [2]], 3, [], undefined], none = undefined;";

describe("the bundles' flatMap", () => {
  for (const [code, isRewritten] of [
    ["rows.flatMap((row) => row)", true],
    ["rows.flatMap((row, at, all) => [at, all.length]).flatMap((one) => [one, one])", true],
    ['["é😀"].flatMap((word) => rows.flatMap((row) => row ?? word))', true],
    ["(none ?? rows) // why\n.flatMap(\n(row) => [row],\n)", true],
    ["none?.list.flatMap((row) => row) ?? 7", false],
  ]) {
    it(`gives the same for ${JSON.stringify(code)}`, async () => {
      const folder = folderWith({ "eslint-plugin/src/main.ts": `${ROWS}\nexport default ${code};` });
      const [entryPoints, plugins] = [[join(folder, "eslint-plugin/src/main.ts")], [quickFlatMap]];
      const { outputFiles } = await build({ entryPoints, plugins, bundle: true, format: "esm", write: false });
      const { default: value } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
      assert.deepEqual(value, new Function(`${ROWS}\nreturn ${code};`)());
      assert.equal(outputFiles[0].text.includes(".flatMap("), !isRewritten);
    });
  }
});
