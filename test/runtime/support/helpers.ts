import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { configure, memoryStore } from "../../../runtime/src/index.ts";

/** Gives each test of the suite a new store, and collects its warnings. */
export function useFreshRuntime() {
  const runtime = { store: memoryStore(), warnings: [] };
  beforeEach(() => {
    Object.assign(runtime, { store: memoryStore(), warnings: [] });
    configure({ store: runtime.store, warn: (message) => runtime.warnings.push(message) });
  });
  afterEach(() => configure({ store: undefined, warn: undefined, audit: undefined, storeTimeoutMs: undefined }));
  return runtime;
}

export function useTemporaryFolder() {
  const folder = { path: "" };
  beforeEach(() => (folder.path = mkdtempSync(path.join(tmpdir(), "surefoot-"))));
  afterEach(() => rmSync(folder.path, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Runs `test` with the address of a local HTTP server. */
export async function withServer(handler, test) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    await test(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

/** Another object for the same data, as another process would have, with some methods replaced. */
export function viewOf(store, replaced = {}) {
  return { get: store.get, swap: store.swap, listLasting: store.listLasting, ...replaced };
}

export const mustNotRun = () => assert.fail("this must not run");
export const never = () => new Promise(() => {});

export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

export function rejection(promise) {
  return promise.then(
    (value) => assert.fail(`expected an error, but got ${String(value)}`),
    (error) => error,
  );
}

export async function eventually(condition) {
  const deadline = performance.now() + 20_000;
  while (!(await condition())) {
    assert.ok(performance.now() < deadline, `this never came true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

export const fixturePath = (name) => path.join(import.meta.dirname, "..", "fixtures", name);
export const fixture = (name) => JSON.parse(readFileSync(fixturePath(name), "utf8"));
