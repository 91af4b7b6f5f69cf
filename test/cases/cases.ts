import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

// In `NAME.bad.ts`, a line that ends in `// expect: RULE` holds a fault. `NAME.good.ts` is a repair of it.

const folder = join(import.meta.dirname, "programs");
const MARKER = / *\/\/ expect: ([\w-]+)$/m;

export const CASES = readdirSync(folder)
  .filter((file) => file.endsWith(".bad.ts"))
  .map((file) => {
    const name = file.replace(".bad.ts", "");
    const marked = readFileSync(join(folder, file), "utf8");
    const { 1: rule, index } = MARKER.exec(marked);
    const good = readFileSync(join(folder, `${name}.good.ts`), "utf8");
    return { name, rule, line: marked.slice(0, index).split("\n").length, bad: marked.replace(MARKER, ""), good };
  });

export const filesOf = (kind) => Object.fromEntries(CASES.map((one) => [`${one.name}.ts`, one[kind]]));
