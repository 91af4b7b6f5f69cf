import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import MarkdownIt from "markdown-it";
import { folderWith, writeFiles } from "../project/folder.ts";
import { checkJson, checkout, RANDOM_KEY, surefoot } from "./command.ts";
import { branchOf, commit, git } from "./repository.ts";
import { caller, customer, HEAD, helper, KEYED, RANDOM, toolThat, transfer } from "./shop.ts";

const added = (folder, ...args) =>
  checkJson(folder, "--since", "main", ...args).flatMap(({ filePath, messages }) =>
    messages.map(() => relative(folder, filePath)),
  );
const review = (folder, ...args) => surefoot(folder, "check", "--since", "main", ...args);
const toolChanges = (folder, ...args) =>
  JSON.parse(surefoot(folder, "tools", "--since", "main", "--format", "json", ...args).stdout).map(
    ({ change, name, gainedEffects, lostEffects }) =>
      [change, name, ...gainedEffects.map(({ call }) => `+${call}`), ...lostEffects.map(({ call }) => `-${call}`)].join(
        " ",
      ),
  );
const shop = (body) => ({ "a.js": caller(), "helper.js": HEAD + helper(body) });

describe("--since", () => {
  it("shows what is new and what is gone, committed or not, and fails only for the new", () => {
    const folder = branchOf({ "old.js": RANDOM_KEY, "mended.js": HEAD + toolThat(transfer()) });
    writeFiles(folder, { "old.js": `\n\n${RANDOM_KEY}`, "mended.js": HEAD + toolThat(transfer(KEYED)) });
    commit(folder);
    const { stdout, status } = review(folder);
    assert.match(stdout, /^Gone: mended\.js:5:7 [^]*no new problems since `main`\. Not shown: 1 from before\.\n$/);
    assert.equal(status, 0);
    writeFiles(folder, { "copy.js": RANDOM_KEY });
    assert.deepEqual([added(folder), review(folder).status], [["copy.js"], 1]);
    assert.deepEqual(toolChanges(folder), ["added refund +refunds.create", "changed pay"]);
  });

  it("sees through a changed helper", () => {
    const folder = branchOf(shop(customer()));
    writeFiles(folder, shop(customer() + transfer()));
    assert.deepEqual([added(folder), added(folder, "a.js")], [["a.js"], ["a.js"]]);
    assert.match(review(folder).stdout, /New here: `transfers\.create` is at stake too\./);
    assert.deepEqual(toolChanges(folder), ["changed pay +transfers.create"]);
    writeFiles(folder, shop(transfer(KEYED)));
    assert.deepEqual(surefoot(folder, "tools", "--since", "main").stdout.split("\n").slice(0, 6), [
      "changed  pay  a.js:5",
      "  Gains `transfers.create` (money)  helper.js:5",
      "  Loses `customers.create` (money)  helper.js:5",
      "  keyed: yes, was no",
      "",
      "Tools since `main`: 0 added, 1 changed, 0 removed.",
    ]);
  });

  it("sees a new tool reach an old fault, and a tool go", () => {
    const folder = branchOf(shop(transfer(RANDOM)));
    writeFiles(folder, { "b.js": caller("payout") });
    assert.match(review(folder).stdout, /^helper\.js[^]*New here: `tool payout` leads here too\./);
    rmSync(join(folder, "a.js"));
    assert.deepEqual(toolChanges(folder), ["added payout +transfers.create", "removed pay -transfers.create"]);
  });

  it("takes a move for no change, whether or not git knows of it", () => {
    const folder = branchOf({ ...shop(transfer(RANDOM)), "naïve 支払い.js": RANDOM_KEY });
    mkdirSync(join(folder, "src"));
    for (const name of ["a.js", "helper.js"]) git(folder, "mv", name, "src");
    renameSync(join(folder, "naïve 支払い.js"), join(folder, "src/refund.js"));
    writeFiles(folder, { "src/refund.js": `\uFEFF${RANDOM_KEY.replaceAll("\n", "\r\n")}` });
    for (const cwd of [folder, join(folder, "src")]) {
      assert.match(review(cwd).stdout, /^Covered.*\n.*no new problems since `main`\. Not shown: 2 from before\.\n$/);
      assert.deepEqual([added(cwd), toolChanges(cwd)], [[], []]);
    }
  });

  it("compares with where the branch began, not with what others have added since", () => {
    const folder = branchOf({ "a.js": RANDOM_KEY });
    git(folder, "checkout", "main");
    writeFiles(folder, { "a.js": "", "theirs.js": HEAD + toolThat(transfer()) });
    commit(folder);
    git(folder, "checkout", "work");
    assert.match(review(folder).stdout, /^Covered.*\n.*no new problems/);
  });

  it("reads the earlier self of a linked package, and ignored code as it is today", () => {
    const folder = branchOf({
      ".gitignore": "node_modules\ngenerated\n",
      "app/a.js": caller().replace("./helper.js", "@shop/pay"),
      "app/b.js": caller("other").replace("./helper.js", "../generated/helper.js"),
      "generated/helper.js": HEAD + helper(transfer()),
      "pay/package.json": '{ "name": "@shop/pay" }',
      "pay/index.js": HEAD + helper(customer(KEYED)),
    });
    mkdirSync(join(folder, "node_modules/@shop"), { recursive: true });
    symlinkSync("../../pay", join(folder, "node_modules/@shop/pay"));
    writeFiles(folder, { "pay/index.js": HEAD + helper(customer()) });
    assert.deepEqual(added(folder), ["app/a.js"]);
  });

  it("reads the earlier commit of a submodule", () => {
    const folder = branchOf({});
    git(folder, "submodule", "add", branchOf({ "old.js": RANDOM_KEY }), "lib");
    commit(folder);
    git(folder, "branch", "-f", "main");
    writeFiles(folder, { "lib/new.js": HEAD + toolThat(transfer()) });
    assert.deepEqual(added(folder), ["lib/new.js"]);
  });

  it("says that comments or the baseline hide something new", () => {
    const folder = branchOf({});
    writeFiles(folder, { "a.js": RANDOM_KEY, "b.js": `/* eslint-disable */\n${RANDOM_KEY}` });
    surefoot(folder, "baseline");
    assert.match(
      review(folder).stdout,
      /no new problems since `main`\. The baseline hides 1 new\. Comments hide 1 new\./,
    );
    assert.deepEqual(added(folder, "--no-baseline"), ["a.js"]);
  });

  it("takes nothing for gone from a file that it cannot read, and bears an earlier bad configuration", () => {
    const folder = branchOf({ "a.js": RANDOM_KEY, "always.js": "(", "surefoot.config.json": "{" });
    writeFiles(folder, { "a.js": `${RANDOM_KEY}(`, "surefoot.config.json": "{}" });
    assert.deepEqual([added(folder), toolChanges(folder)], [["a.js"], []]);
    assert.doesNotMatch(review(folder).stdout, /Gone/);
    assert.match(review(folder).stdout, /2 files not read/);
  });

  it("writes nothing in the repository, and leaves nothing behind", () => {
    const [cwd, temporary] = [branchOf(shop(customer())), folderWith()];
    writeFiles(cwd, shop(transfer()));
    const state = () =>
      readdirSync(cwd, { recursive: true }).map((name) => `${name} ${statSync(join(cwd, name)).ctimeMs}`);
    const before = state();
    const statuses = ["check", "tools"].map((command) => {
      const args = [join(checkout, "dist/cli.js"), command, "--since", "main"];
      return spawnSync(process.execPath, args, { cwd, env: { ...process.env, TMPDIR: temporary } }).status;
    });
    assert.deepEqual([statuses, state(), readdirSync(temporary)], [[1, 0], before, []]);
  });

  it("refuses what it cannot compare", () => {
    const [folder, unrelated] = [branchOf({ "a.js": "" }), branchOf({ "a.js": "" })];
    git(unrelated, "checkout", "--orphan", "alone");
    git(unrelated, "commit", "-m", "Alone");
    for (const [cwd, args, cause] of [
      [folder, ["--since", "nothing"], /knows no commit "nothing"/],
      [folder, ["--since=--all"], /knows no commit "--all"/],
      [folder, ["--since", "main", ".", unrelated], /lies outside/],
      [unrelated, ["--since", "main"], /no commit in common.*fetch-depth/],
      [folderWith(), ["--since", "main"], /cannot read the repository/],
    ]) {
      const { status, stderr } = surefoot(cwd, "check", ...args);
      assert.match(stderr, cause);
      assert.equal(status, 2);
    }
  });
});

describe("--format markdown", () => {
  it("keeps the user's text inside code", () => {
    const name = "`@all <b>*x*</b> [a](b) #1|\n# h";
    const code = `${HEAD}server.registerTool(${JSON.stringify(name)}, {}, async ({ id }) => { ${transfer()} });`;
    const folder = branchOf({ "gone ``@all.js": RANDOM_KEY });
    rmSync(join(folder, "gone ``@all.js"));
    writeFiles(folder, { "<b>`@all\n*x*.js": code, "broken.js": "let `<b>@all" });
    for (const args of [["check"], ["tools"], ["check", "--since", "main"], ["tools", "--since", "main"]]) {
      const html = new MarkdownIt({ html: true, linkify: true }).render(
        surefoot(folder, ...args, "--format", "markdown").stdout,
      );
      assert.match(html, /<code>[^<]*@all &lt;b&gt;\*x\*/);
      assert.doesNotMatch(html.replace(/<code>[^<]*<\/code>/g, ""), /@|`|<(b|a|em|h1)\b/);
    }
  });

  it("fits into a comment", () => {
    const many = Array.from({ length: 300 }, (_, at) => toolThat(transfer(), `pay${at}`)).join("");
    const { stdout } = surefoot(folderWith({ "a.js": HEAD + many }), "check", "--format", "markdown");
    assert.match(stdout, /300 errors[^]*^- And \d+ more\.$/m);
    assert.ok(stdout.length < 20_000);
  });
});

describe("--format short", () => {
  it("gives the ten worst findings, each with what to do", () => {
    const tools = Object.fromEntries([..."abcdefghijkl"].map((name) => [`${name}.js`, caller()]));
    const { stdout } = surefoot(
      folderWith({ ...tools, "helper.js": HEAD + helper(transfer()) }),
      "check",
      "--format",
      "short",
    );
    assert.match(stdout, /^a\.js:6:7 error require-idempotency-key: .*\n {2}See helper\.js:5: .*\n {2}Fix: .*\nb\.js/);
    assert.match(stdout, /^j\.js.*\n.*\n.*\nAnd 2 more/m);
  });
});
