import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { folderWith, writeFiles } from "../project/folder.ts";
import { checkout, PROSE_RESULT, RANDOM_KEY, read } from "./command.ts";
import { branchOf, commit, git } from "./repository.ts";
import { caller, HEAD, helper, KEYED, transfer } from "./shop.ts";

const manual = read(checkout, "docs/ci.md");

function installedIn(files) {
  const folder = branchOf({ "package.json": "{}", ".gitignore": "node_modules", ...files });
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
  symlinkSync(join(checkout, "dist/cli.js"), join(folder, "node_modules/.bin/surefoot"));
  return folder;
}

const shell = (script, cwd, env, input = "") =>
  spawnSync("sh", ["-ec", script], {
    cwd,
    input,
    encoding: "utf8",
    env: { ...process.env, npm_config_offline: "true", npm_config_update_notifier: "false", ...env },
  });

describe("the manual's hook for a coding agent", () => {
  const [, settings, shown] = /## After a coding[^]*?```json\n([^]*?)```[^]*?```\n([^]*?)```/.exec(manual);
  const [{ matcher, hooks }] = JSON.parse(settings).hooks.PostToolUse;

  /** The agent may have gone to any folder, and sends the event as JSON. */
  function edit(folder, name, content) {
    assert.match("Write", new RegExp(`^(${matcher})$`));
    writeFiles(folder, { [name]: content });
    const event = {
      hook_event_name: "PostToolUse",
      tool_name: "Write",
      tool_input: { file_path: join(folder, name), content },
    };
    return shell(hooks[0].command, folderWith(), { CLAUDE_PROJECT_DIR: folder }, JSON.stringify(event));
  }

  it("gives the model what the manual shows", () => {
    const { status, stdout, stderr } = edit(installedIn({}), "refund.ts", RANDOM_KEY);
    assert.deepEqual({ status, stdout, stderr }, { status: 2, stdout: "", stderr: shown });
  });

  it("tells of a broken helper and of a warning, and not of what was there before", () => {
    const sound = HEAD + helper(transfer(KEYED));
    const folder = installedIn({ "old.js": RANDOM_KEY, "a.js": caller(), "helper.js": sound });
    const { status, stderr } = edit(folder, "helper.js", HEAD + helper(transfer()));
    assert.match(stderr, /^a\.js:6:7 error .*\n {2}See helper\.js:5/);
    assert.deepEqual([status, stderr.includes("old.js")], [2, false]);
    assert.equal(edit(folder, "helper.js", sound).status, 0);
    assert.equal(edit(folder, "b.js", PROSE_RESULT).status, 2);
  });

  it("tells of a check that could not run", () => {
    const { status, stderr } = edit(installedIn({}), "surefoot.config.json", "{");
    assert.deepEqual([status, /not valid JSON/.test(stderr)], [2, true]);
  });
});

describe("the manual's review of a pull request", () => {
  it("writes both reports to the summary, and fails for a new finding", () => {
    const [folder, elsewhere] = [installedIn({}), folderWith()];
    git(folder, "update-ref", "refs/remotes/origin/main", "main");
    writeFiles(folder, { "refund.ts": RANDOM_KEY });
    commit(folder);
    const script = /- run: \|\n([^]*?)```/.exec(manual)[1];
    const { status } = shell(script, folder, {
      GITHUB_BASE_REF: "main",
      GITHUB_STEP_SUMMARY: join(elsewhere, "summary"),
    });
    assert.match(
      read(elsewhere, "summary"),
      /^#### Added\n\n- \*\*`refund`[^]*^#### New\n\n- \*\*Error\*\* · `refund\.ts:11`/m,
    );
    assert.equal(status, 1);
  });
});
