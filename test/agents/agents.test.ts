import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { FAULTS, type Stage } from "./faults.ts";

type Scores = Record<Stage, { wrong: string[]; typeErrors: number | null }>;

const STAGES: Stage[] = ["written", "safe", "unsafe"];
const here = join(checkout, "test/agents");

// The apps' own installs must not see the `npm run` that started this suite.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|INIT_CWD)/.test(name)),
);

function run(command: string, ...args: string[]) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: checkout, env, encoding: "utf8" });
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${stdout}\n${stderr}`);
  return stdout;
}

describe("whole applications", () => {
  let tarball: string;
  before(() => {
    const release = folderWith();
    run("npm", "run", "package", "--", release);
    const name = readdirSync(release).find((name) => name.startsWith("eslint-plugin-surefoot-"));
    assert.ok(name, "the plugin was not packed");
    tarball = join(release, name);
  });

  for (const app of readdirSync(join(here, "apps"))) {
    describe(app, () => {
      let scores: Scores, lines: string[];
      before(() => {
        lines = run(process.execPath, join(here, "run.mjs"), join(here, "apps", app), tarball)
          .trim()
          .split("\n");
        scores = JSON.parse(lines.pop() ?? "");
      });

      /** Fails with what went wrong in each scenario that is wrong at this stage and not among `allowed`. */
      function assertOnlyWrong(stage: Stage, allowed: string[]) {
        const others = scores[stage].wrong.filter((name) => !allowed.includes(name));
        const reasons = others.map((name) => lines.find((line) => line.startsWith(`${stage}: ${name}: `)) ?? name);
        assert.deepEqual(reasons, []);
      }

      for (const [at, stage] of STAGES.entries()) {
        it(`${stage}: has no type errors`, () => assert.equal(scores[stage].typeErrors, 0));

        if (stage === "written") {
          it("written: has exactly the listed faults", () => {
            assertOnlyWrong(stage, Object.keys(FAULTS[app]));
            assert.deepEqual(scores.written.wrong.toSorted(), Object.keys(FAULTS[app]).toSorted());
          });
          continue;
        }

        it(`${stage}: breaks no scenario that was right`, () => {
          for (const earlier of STAGES.slice(0, at)) assertOnlyWrong(stage, scores[earlier].wrong);
        });

        it(`${stage}: leaves only the listed faults`, () => {
          const done: string[] = STAGES.slice(0, at + 1);
          const left = Object.entries(FAULTS[app]).filter(([, repairedBy]) => !done.includes(repairedBy));
          assertOnlyWrong(
            stage,
            left.map(([name]) => name),
          );
        });
      }
    });
  }
});
