// code-server is the real VS Code workbench and extension host, shown in a browser.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { packExtension } from "../../extension/build.mjs";
import { folderWith } from "../project/folder.ts";

const onPath = (...names) =>
  names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name))).find(existsSync);

export const codeServer = process.env.CODE_SERVER ?? onPath("code-server");

export const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "typescript.disableAutomaticTypeAcquisition": true,
  // The folders have no node_modules, which TypeScript would point out in rows of its own.
  "typescript.validate.enable": false,
  "javascript.validate.enable": false,
  "security.workspace.trust.startupPrompt": "never",
  "files.autoSave": "off",
  // These would lie over code that a test clicks.
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
};

let packed;

/** The path of the .vsix, packed once. */
export function vsix() {
  const release = folderWith();
  return (packed ??= packExtension(release).then((name) => join(release, name)));
}

/** A fresh VS Code with the packed extension installed and nothing else. */
export async function startHost({ settings = {}, asksForTrust = false } = {}) {
  const browserPath = process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");
  if (!browserPath) throw new Error("Chromium is not on the PATH. Install it, or set CHROMIUM to its path.");
  const home = folderWith({
    "data/User/settings.json": JSON.stringify({ ...QUIET, ...settings }),
    "config.yaml": "auth: none\n",
  });
  const own = ["--user-data-dir", "data", "--extensions-dir", "extensions", "--config", "config.yaml"].map(
    (word, at) => (at % 2 === 1 ? join(home, word) : word),
  );
  // conda's build runs on the Node that lies beside it.
  const env = { ...process.env, PATH: dirname(codeServer) + delimiter + process.env.PATH, EXTENSIONS_GALLERY: "{}" };
  for (const name of Object.keys(env))
    if (/^(npm_|VSCODE_|NODE_OPTIONS$|PORT$)/.test(name)) Reflect.deleteProperty(env, name);
  await promisify(execFile)(codeServer, [...own, "--install-extension", await vsix()], { env });

  const flags = ["--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const child = spawn(codeServer, [...own, ...flags, ...(asksForTrust ? [] : ["--disable-workspace-trust"])], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  function kill() {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
  process.once("exit", kill);
  const address = await new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on("line", (line) => {
      const found = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(line);
      if (found) resolve(found[1]);
    });
    once(child, "exit").then(([code]) => reject(new Error(`code-server ended with ${code}`)), reject);
  });
  const browser = await chromium.launch({
    executablePath: browserPath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });

  return {
    home,
    /** A window on a `folder` or a `workspace` file. `payload` holds VS Code's own options, whose values are paths. */
    async open(target, payload = {}, screen = {}) {
      const context = await browser.newContext({ viewport: { width: 1600, height: 1000 }, ...screen });
      await context.route(
        (url) => /^https?:$/.test(url.protocol) && url.hostname !== "127.0.0.1",
        (route) => route.abort(),
      );
      const page = await context.newPage();
      page.setDefaultTimeout(90_000);
      const options = Object.entries(payload).map(([name, path]) => [name, `vscode-remote://${address}${path}`]);
      await page.goto(`http://${address}/?${new URLSearchParams({ ...target, payload: JSON.stringify(options) })}`);
      await page.locator(".monaco-workbench .statusbar").waitFor();
      return page;
    },
    async stop() {
      await browser.close();
      process.off("exit", kill);
      kill();
    },
  };
}
