// How the time of `surefoot check` grows with the size of a file and the depth of imports, and what bad input costs.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../scripts/bundle.mjs";
import { check, countFindings, machine, median, scratch } from "./measure.mjs";
import { BAD_INPUTS, ORDINARY, SHAPES } from "./shapes.mjs";

const RUNS = 3;

function timed(files) {
  const folder = mkdtempSync(join(scratch, "project-"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const runs = Array.from({ length: RUNS }, () => check(folder, "--no-cache"));
  const [seconds, megabytes] = ["seconds", "megabytes"].map((figure) => median(runs.map((run) => run[figure])));
  return { seconds, megabytes, results: runs[0].results };
}

const rounded = (number, digits) => Number(number.toFixed(digits));

await bundle();
console.log(`Median of ${RUNS}; ${machine}`);
const growth = Object.entries(SHAPES).map(
  ([
    name,
    {
      size: [size, unit],
      files,
    },
  ]) => {
    const [small, large] = [size / 10, size].map((amount) => timed(files(amount)));
    const figures = {
      findings: countFindings(large.results),
      seconds: rounded(large.seconds, 2),
      MB: Math.round(large.megabytes),
    };
    return [
      `${name}, ${size} ${unit}`,
      { ...figures, "times a tenth of it": rounded(large.seconds / small.seconds, 1) },
    ];
  },
);
console.table(Object.fromEntries(growth));

const costs = Object.entries(BAD_INPUTS).map(([name, content]) => {
  const { seconds, megabytes, results } = timed({ "bad.js": content, ...ORDINARY });
  const [own, ...others] = results;
  const message = own.messages[0]?.message.slice(0, 48) ?? "";
  return [
    name,
    { seconds: rounded(seconds, 2), MB: Math.round(megabytes), "other findings": countFindings(others), message },
  ];
});
console.table(Object.fromEntries(costs));
