// Writes dist/esm and dist/cjs: one self-contained bundle per entry in package.json, with its types beside it.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import ts from "typescript";

const root = path.dirname(fileURLToPath(import.meta.url));
const dist = path.join(root, "dist");
const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));
const entryPoints = Object.values(readJson(path.join(root, "package.json")).exports)
  .filter((target) => target.import)
  .map((target) => path.join(root, "src", `${path.basename(target.import, ".js")}.ts`));

const outputs = new Map([[path.join(dist, "cjs", "package.json"), '{ "type": "commonjs" }\n']]);
const bundledPackages = new Set();

for (const format of ["esm", "cjs"]) {
  const { outputFiles, metafile } = await build({
    entryPoints,
    absWorkingDir: root,
    outdir: path.join(dist, format),
    format,
    bundle: true,
    platform: "neutral",
    external: ["node:*"],
    target: "es2022",
    metafile: true,
    write: false,
  });
  for (const file of outputFiles) outputs.set(file.path, file.text);
  for (const input of Object.keys(metafile.inputs)) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
    if (folder) bundledPackages.add(path.resolve(root, folder));
  }
}

const notices = [...bundledPackages].sort().map((folder) => {
  const { name, version } = readJson(path.join(folder, "package.json"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${name} ${version}\n\n${readFileSync(path.join(folder, licence), "utf8").trim()}\n`;
});
outputs.set(path.join(dist, "THIRD-PARTY-NOTICES.txt"), notices.join("\n-----\n\n"));

const { config } = ts.readConfigFile(path.join(root, "..", "tsconfig.json"), ts.sys.readFile);
const program = ts.createProgram(entryPoints, {
  ...ts.convertCompilerOptionsFromJson(config.compilerOptions, root).options,
  typeRoots: [path.join(root, "..", "node_modules", "@types")],
  noEmit: false,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: path.join(root, "src"),
  outDir: dist,
});
const { diagnostics } = program.emit(undefined, (file, text) => {
  const declaration = text.replace(/"(\.{1,2}\/[^"]+)\.ts"/g, '"$1.js"');
  for (const format of ["esm", "cjs"]) outputs.set(path.join(dist, format, path.relative(dist, file)), declaration);
});
if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));

// Each file is swapped in whole, so a program that loads the runtime during a build never sees a part of one.
for (const [file, text] of outputs) {
  const temporary = `${file}.${randomUUID()}.tmp`;
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(temporary, text);
  renameSync(temporary, file);
}
for (const entry of readdirSync(dist, { recursive: true, withFileTypes: true })) {
  const file = path.join(entry.parentPath, entry.name);
  if (entry.isFile() && !outputs.has(file) && !file.endsWith(".tmp")) rmSync(file, { force: true });
}
