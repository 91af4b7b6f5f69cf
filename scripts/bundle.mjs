import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import writeFileAtomic from "write-file-atomic";
import { root } from "./npm.mjs";
import { quickFlatMap } from "./quick-flat-map.mjs";

export const dist = join(root, "dist");

// What bundled CommonJS libraries expect to find.
const COMMONJS_GLOBALS = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url), __filename = import.meta.filename;`;

/** Writes the plugin and the command to dist/, with every library but the package's own dependencies inside. */
export async function bundle() {
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      index: "eslint-plugin/src/index.ts",
      cli: "eslint-plugin/src/cli/main.ts",
      thread: "eslint-plugin/src/cli/thread.ts",
    },
    outdir: dist,
    bundle: true,
    platform: "node",
    format: "esm",
    // Each command loads only its own code: the language server alone is larger than all the rest.
    splitting: true,
    target: "node20.19",
    external: Object.keys(dependencies),
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" }, // Its default build hides its requires from a bundler.
    banner: { js: COMMONJS_GLOBALS },
    // Less to scan at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    plugins: [quickFlatMap],
    metafile: true,
    write: false,
  });
  mkdirSync(dist, { recursive: true });
  // Each file is replaced in one step, so the command can be run during a build.
  for (const { path, text } of outputFiles)
    writeFileAtomic.sync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  const isStale = (name) => name.endsWith(".js") && !outputFiles.some(({ path }) => path === join(dist, name));
  for (const name of readdirSync(dist).filter(isStale)) rmSync(join(dist, name));
  writeFileAtomic.sync(join(dist, "THIRD-PARTY-LICENSES.txt"), licencesOf(metafile));
}

/** The licences of the libraries that went into an esbuild bundle. */
export function licencesOf({ inputs }) {
  const folders = Object.keys(inputs).flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
      const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
      return `${name} ${version} (${license})\n\n${file ? readFileSync(join(root, folder, file), "utf8").trim() : ""}\n`;
    })
    .join(`\n${"-".repeat(80)}\n\n`);
}
