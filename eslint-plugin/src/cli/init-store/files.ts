// The file store, for a program that runs on one machine.
import { createHash } from "node:crypto";
import { basename, dirname, join, relative, sep } from "node:path";
import type { Frame } from "../../analysis/values/frame.ts";
import { manifestIn } from "../../project/manifests.ts";
import { readSource } from "../../project/read.ts";
import { shownPath } from "../terminal.ts";
import { keepsItsDepth } from "./build.ts";
import { modulePathBeside, ModuleText, runsAsCommonJs } from "./new-module.ts";
import { packageOf } from "./survey.ts";
import type { FileChange, Wiring } from "./wiring.ts";

const FOLDER = ".surefoot-records";

/** The folder never depends on the working folder: MCP clients start their servers in `/`. */
export function fileWiring(beside: Frame, why: string): Wiring {
  const [root, path] = [packageOf(beside), modulePathBeside(beside)];
  const { bin, name, private: isPrivate } = manifestIn(root) ?? {};
  const text = new ModuleText(beside);
  const common = { kind: "file", path, beside: beside.file.path, packages: [], settings: new Map() } as const;
  const moduleWith = (comment: string, folder: string): FileChange => ({
    path,
    after: text.finish("file", [`// ${comment}`, `configure({ store: fileStore(${folder}) });`]),
  });
  const caveat =
    "Files protect the processes of one machine. Before you run on several, or on a disk that is wiped, change to postgresStore.";

  // An image's own user may not write where its code lies.
  const hasOwnUser = /^USER\s+(?!root\b)/m.test(readSource(join(root, "Dockerfile")).text ?? "");
  // A published command runs from a package manager's cache, and a build may put the module at another depth.
  if ((bin && isPrivate !== true) || !keepsItsDepth(beside) || hasOwnUser) {
    text.import("{ homedir }", "node:os");
    text.import("{ join }", "node:path");
    // Many programs are called `server`, and must not share their records.
    const digest = createHash("sha256").update(root).digest("hex").slice(0, 8);
    const own = `${(typeof name === "string" ? name : basename(root)).replace(/[^\w-]+/g, "-").replace(/^-/, "")}-${digest}`;
    const module = moduleWith(
      "In the home folder, so that it is the same wherever the program is built or started.",
      `join(homedir(), ${text.string(FOLDER)}, ${text.string(own)})`,
    );
    return { ...common, description: `files in ~/${FOLDER}/${own}, since ${why}`, caveat, changes: () => [module] };
  }

  const way = text.string(relative(dirname(path), join(root, FOLDER)).replaceAll(sep, "/"));
  if (runsAsCommonJs(beside)) text.import("{ join }", "node:path");
  const module = moduleWith(
    "Found from this file, so that it is the same wherever the program is started.",
    runsAsCommonJs(beside) ? `join(__dirname, ${way})` : `new URL(${way}, import.meta.url)`,
  );
  return {
    ...common,
    description: `files in ${shownPath(join(root, FOLDER))}, since ${why}`,
    caveat,
    changes: () => [...ignoring(root), module],
  };
}

function ignoring(root: string): FileChange[] {
  const path = join(root, ".gitignore");
  const before = readSource(path).text;
  if (before?.split(/\r?\n/).includes(`${FOLDER}/`)) return [];
  const newline = before?.includes("\r\n") ? "\r\n" : "\n";
  return [
    { path, before, after: `${before ?? ""}${before && !before.endsWith("\n") ? newline : ""}${FOLDER}/${newline}` },
  ];
}
