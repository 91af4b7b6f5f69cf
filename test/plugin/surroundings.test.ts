import assert from "node:assert/strict";
import { join } from "node:path";
import { mock } from "node:test";
import { noteWork, surroundingsOf } from "../../eslint-plugin/src/plugin/surroundings.ts";
import { folderWith, writeFiles } from "../project/folder.ts";

describe("a long-lived ESLint", () => {
  let folder, clock, files;
  const seesNewConfig = (name = `${files++}.js`) =>
    surroundingsOf(join(folder, name)).configIn(folder).ignores(join(folder, "old.js"));

  function pass({ working = 0, waiting = 0 }) {
    clock.now += working + waiting;
    clock.idle += waiting;
  }

  beforeEach(() => {
    [folder, clock, files] = [folderWith({}), { now: 0, idle: 0 }, 0];
    mock.method(performance, "now", () => clock.now);
    mock.method(performance, "eventLoopUtilization", () => ({ idle: clock.idle }));
    // The second time starts a run, whatever other tests have linted.
    assert.deepEqual([seesNewConfig("first.js"), seesNewConfig("first.js")], [false, false]);
    writeFiles(folder, { "surefoot.config.json": '{ "ignores": ["old.js"] }' });
  });
  afterEach(() => mock.restoreAll());

  it("keeps what it knows for as long as it works", () => {
    for (let step = 0; step < 200; step++) {
      pass({ working: 500 });
      assert.equal(seesNewConfig(), false);
    }
  });

  it("does not take its own slow check for a pause", () => {
    pass({ working: 1001 });
    noteWork();
    assert.equal(seesNewConfig(), false);
  });

  it("looks afresh when it lints a file again", () => {
    assert.equal(seesNewConfig("first.js"), true);
  });

  it("looks afresh once short waits add up to a second", () => {
    const seen = [400, 400, 400].map((waiting) => {
      pass({ waiting });
      return seesNewConfig();
    });
    assert.deepEqual(seen, [false, false, true]);
  });

  it("looks afresh after a second in which its thread was blocked", () => {
    pass({ working: 1001 });
    assert.equal(seesNewConfig(), true);
  });
});
