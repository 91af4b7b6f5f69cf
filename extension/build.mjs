import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { dist, licencesOf } from "../scripts/bundle.mjs";
import { root } from "../scripts/npm.mjs";
import { quickFlatMap } from "../scripts/quick-flat-map.mjs";

const here = join(root, "extension");
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** Puts the portable parser and resolver in the place of the native ones. */
const portable = {
  name: "portable",
  setup(build) {
    build.onResolve({ filter: /^\.\/oxc\.ts$/ }, () => ({ path: join(here, "src/portable/oxc.ts") }));
    build.onResolve({ filter: /^oxc-resolver$/ }, () => ({ path: join(here, "src/portable/oxc-resolver.ts") }));
  },
};

/** VS Code's page about an extension loads images only from the web. With no text, one that fails takes no room. */
const withoutImageTexts = (markdown) => markdown.replace(/!\[.*?\]/g, "![]");

/** Writes the whole extension to a folder, as VS Code installs it. `npm run build` must have packed the runtime. */
export async function buildExtension(folder) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      extension: "extension/src/extension.ts",
      server: "extension/src/server-entry.ts",
      installer: "extension/src/installer-entry.ts",
    },
    outdir: join(folder, "dist"),
    outExtension: { ".js": ".cjs" },
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node20.18",
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" }, // Its default build hides its requires from a bundler.
    external: ["vscode"],
    plugins: [portable, quickFlatMap],
    define: { "import.meta.url": "__fileUrl" },
    banner: { js: '"use strict"; const __fileUrl = require("node:url").pathToFileURL(__filename).href;' },
    metafile: true,
  });
  writeFileSync(join(folder, "dist/THIRD-PARTY-LICENSES.txt"), licencesOf(metafile));
  cpSync(createRequire(import.meta.url).resolve("oxc-parser/wasm"), join(folder, "dist/parser.wasm"));
  cpSync(join(dist, "surefoot-runtime.tgz"), join(folder, "dist/surefoot-runtime.tgz"));
  for (const name of ["docs", "surefoot.schema.json"])
    cpSync(join(root, name), join(folder, name), { recursive: true });
  cpSync(join(here, "media"), join(folder, "media"), { recursive: true });
  writeFileSync(join(folder, "README.md"), withoutImageTexts(readFileSync(join(here, "README.md"), "utf8")));
  const manifest = { ...manifestIn(here), version: manifestIn(root).version };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
}

/** Writes the one .vsix, for every platform, into `release`, and returns its name. */
export async function packExtension(release) {
  const { createVSIX } = await import("@vscode/vsce");
  const folder = mkdtempSync(join(tmpdir(), "surefoot-extension-"));
  try {
    await buildExtension(folder);
    const { name, version } = manifestIn(folder);
    const file = `${name}-${version}.vsix`;
    mkdirSync(release, { recursive: true });
    await createVSIX({
      cwd: folder,
      packagePath: join(release, file),
      dependencies: false,
      allowMissingRepository: true,
      skipLicense: true,
      rewriteRelativeLinks: false,
    });
    return file;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
