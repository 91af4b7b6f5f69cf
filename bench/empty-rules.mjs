// As many rules as ours, which do nothing: what ESLint itself spends on having rules.
import { readFileSync } from "node:fs";

const schema = JSON.parse(readFileSync(new URL("../surefoot.schema.json", import.meta.url), "utf8"));
const names = Object.keys(schema.properties.rules.properties);
const plugin = { rules: Object.fromEntries(names.map((name) => [name, { create: () => ({}) }])) };
const rules = Object.fromEntries(names.map((name) => [`empty/${name}`, "error"]));

export default { configs: { recommended: { plugins: { empty: plugin }, rules } } };
