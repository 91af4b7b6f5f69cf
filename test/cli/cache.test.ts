import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { openCache } from "../../eslint-plugin/src/cli/cache/cache-file.ts";
import { checkFiles } from "../../eslint-plugin/src/cli/check-files.ts";
import { createChecker } from "../../eslint-plugin/src/cli/checker.ts";
import { findTargets } from "../../eslint-plugin/src/cli/targets.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import { checkout, KEY_FROM_HELPER, PROSE_RESULT, RANDOM_KEY, SHARED_HELPER, surefoot } from "./command.ts";

const SOUND = { "package.json": "{}", ...KEY_FROM_HELPER, "keys.js": "export const newKey = () => process.env.KEY;\n" };
const OPTIONS = { preset: "recommended", baseline: true, cache: true };

describe("the command's cache", () => {
  const outer = process.env.XDG_CACHE_HOME;
  let home: string;
  const keepIn = (folder) => void (process.env.XDG_CACHE_HOME = home = folder);
  const cacheFiles = () =>
    readdirSync(join(home, "surefoot")).flatMap((name) => (name.endsWith(".bin") ? join(home, "surefoot", name) : []));
  beforeEach(() => keepIn(folderWith()));
  after(() => void (outer ? (process.env.XDG_CACHE_HOME = outer) : delete process.env.XDG_CACHE_HOME));

  function said(folder, ...flags) {
    const { stdout, stderr, status } = surefoot(folder, "check", ...flags);
    return { stdout, stderr, status };
  }

  const targetsIn = (folder) => findTargets([folder], OPTIONS);

  /** The files that the next run would check anew. */
  function due(folder) {
    const targets = targetsIn(folder);
    const { recall } = createChecker(targets, OPTIONS, openCache(targets, OPTIONS)?.earlier);
    return targets.flatMap((target) => (recall(target) ? [] : basename(target.path)));
  }

  it("redoes only the files that rest on a change", async () => {
    const folder = folderWith({ ...SOUND, ...SHARED_HELPER });
    const dueAfter = async (files) => {
      await checkFiles(targetsIn(folder), OPTIONS);
      writeFiles(folder, files);
      return due(folder);
    };
    assert.deepEqual(await dueAfter(SOUND), []);
    assert.deepEqual(await dueAfter({ "new.js": "export {};", "package.json": '{ "name": "shop" }' }), ["new.js"]);
    assert.deepEqual(await dueAfter(KEY_FROM_HELPER), ["keys.js", "tool.js"]);
  });

  it("keeps the results of further threads, and of files that a run leaves out", async () => {
    const folder = folderWith(Object.fromEntries(Array.from({ length: 70 }, (_, at) => [`${at}.js`, RANDOM_KEY])));
    const cwd = process.cwd();
    assert.equal(said(folder, "--threads", "3").status, 1);
    writeFiles(folder, { "1.js": "export {};" });
    assert.equal(said(folder, "1.js").status, 0);
    try {
      process.chdir(folder);
      assert.deepEqual(due(folder), []);
    } finally {
      process.chdir(cwd);
    }
  });

  it("is neither read nor written with --no-cache", () => {
    assert.equal(said(folderWith(SOUND), "--no-cache").status, 0);
    assert.deepEqual(readdirSync(home), []);
  });

  it("keeps the presets apart", () => {
    const folder = folderWith({ "a.js": PROSE_RESULT });
    const usual = said(folder);
    assert.deepEqual(said(folder, "--preset", "strict"), said(folder, "--preset", "strict", "--no-cache"));
    assert.notDeepEqual(said(folder, "--preset", "strict"), usual);
  });

  it("counts for nothing when it is damaged", () => {
    const folder = folderWith(KEY_FROM_HELPER);
    const cold = said(folder);
    const [path] = cacheFiles();
    const whole = readFileSync(path);
    const reworded = Buffer.from(whole.toString("latin1").replaceAll("idempotency", "idempotencx"), "latin1");
    for (const bytes of [reworded, whole.subarray(0, whole.length >> 1), Buffer.alloc(0)]) {
      writeFileSync(path, bytes);
      assert.deepEqual(said(folder), cold);
      assert.ok(readFileSync(path).equals(whole));
    }
  });

  it("counts for nothing when another build wrote it", () => {
    const [folder, other] = [folderWith(KEY_FROM_HELPER), folderWith()];
    for (const name of ["dist", "package.json"]) cpSync(join(checkout, name), join(other, name), { recursive: true });
    symlinkSync(join(checkout, "node_modules"), join(other, "node_modules"), "junction");
    for (const name of readdirSync(join(other, "dist")).filter((name) => name.endsWith(".js"))) {
      const text = readFileSync(join(other, "dist", name), "utf8");
      writeFileSync(join(other, "dist", name), text.replace(/[\w$]+\.check\([\w$]+, ?[\w$]+\.preset\)/, "[]"));
    }
    execFileSync(process.execPath, [join(other, "dist/cli.js"), "check"], { cwd: folder });
    assert.equal(cacheFiles().length, 1);
    assert.equal(said(folder).status, 1);
  });

  it("changes nothing when it is copied to another checkout", () => {
    const [sound, broken] = [folderWith(SOUND), folderWith({ ...SOUND, ...KEY_FROM_HELPER })];
    said(sound);
    const [ofSound] = cacheFiles();
    const cold = said(broken);
    cpSync(
      ofSound,
      cacheFiles().find((path) => path !== ofSound),
    );
    assert.deepEqual([said(broken), cold.status], [cold, 1]);
  });

  it("is done without where it cannot be written", () => {
    const folder = folderWith(KEY_FROM_HELPER);
    const cold = said(folder);
    // Permissions would not stop root.
    const [path] = cacheFiles();
    rmSync(path);
    mkdirSync(path);
    assert.deepEqual(said(folder), cold);
    keepIn(folderWith({ surefoot: "a file" }));
    assert.deepEqual(said(folder), cold);
  });

  it("serves several runs at once", async () => {
    const folder = folderWith(KEY_FROM_HELPER);
    const start = () =>
      new Promise((resolve) =>
        execFile(process.execPath, [join(checkout, "dist/cli.js"), "check"], { cwd: folder }, (error, stdout, stderr) =>
          resolve({ stdout, stderr, status: error?.code }),
        ),
      );
    const all = await Promise.all([start(), start(), start()]);
    assert.deepEqual([...all, said(folder)], Array(4).fill(said(folder, "--no-cache")));
    assert.equal(readdirSync(join(home, "surefoot")).filter((name) => name !== ".gitignore").length, 1);
  });

  it("is never kept in the project, where a commit could forge it", async () => {
    const folder = folderWith({ ".git/HEAD": "", "app/a.js": RANDOM_KEY });
    const link = join(folderWith(), "link");
    symlinkSync(folder, link, "junction");
    for (const inside of [folder, link, join(folder, "app")]) {
      keepIn(join(inside, ".cache"));
      assert.equal(openCache(targetsIn(join(folder, "app")), OPTIONS), undefined);
      assert.equal(said(join(folder, "app")).status, 1);
      assert.ok(!existsSync(home));
    }
  });

  it("stays out of git's sight in a home folder that is a repository, and is not used for that repository", () => {
    const own = folderWith({ "package.json": "{}", "shop/.git/HEAD": "", "shop/a.js": "", "bin/a.js": "" });
    execFileSync("git", ["init", "--quiet"], { cwd: own });
    const env = { ...process.env, HOME: own, USERPROFILE: own, XDG_CACHE_HOME: "", LOCALAPPDATA: "" };
    const checkIn = (name) =>
      execFileSync(process.execPath, [join(checkout, "dist/cli.js"), "check"], { cwd: join(own, name), env });
    home = join(own, ".cache");
    checkIn("bin");
    assert.ok(!existsSync(home));
    checkIn("shop");
    assert.equal(cacheFiles().length, 1);
    assert.doesNotMatch(execFileSync("git", ["status", "--porcelain"], { cwd: own, encoding: "utf8" }), /cache/);
  });

  it("holds a bounded number of projects", async () => {
    const old = Array.from({ length: 40 }, (_, at) => [`surefoot/${String(at).padStart(32, "0")}.bin`, ""]);
    writeFiles(home, Object.fromEntries(old));
    const folder = folderWith(SOUND);
    await checkFiles(targetsIn(folder), OPTIONS);
    assert.deepEqual([cacheFiles().length, due(folder)], [32, []]);
  });
});
