// The file store, for a program that runs on one machine.
import { createHash } from "node:crypto";
import { basename, dirname, join, relative, sep } from "node:path";
import type { Frame } from "../../analysis/values/frame.ts";
import { manifestIn } from "../../project/manifests.ts";
import { readSource } from "../../project/read.ts";
import { shownPath } from "../terminal.ts";
import { keepsItsDepth } from "./build.ts";
import { modulePathBeside, ModuleText, runsAsCommonJs, type Folder } from "./new-module.ts";
import { packageOf } from "./survey.ts";
import type { FileChange, Wiring } from "./wiring.ts";

const FOLDER = ".surefoot-records";

export function fileWiring(beside: Frame, why: string): Wiring {
  const [path, folder, text] = [modulePathBeside(beside), folderFor(beside), new ModuleText(beside)];
  const after = text.finish(["file"], [`// ${folder.why}`, `configure({ store: fileStore(${folder.codeIn(text)}) });`]);
  return {
    kind: "file",
    path,
    beside: beside.file.path,
    packages: [],
    settings: new Map(),
    description: `files in ${folder.shown}, since ${why}`,
    caveat:
      "Files protect the processes of one machine. Before you run on several, or on a disk that is wiped, change to postgresStore.",
    changes: () => [...folder.changes(), { path, after }],
  };
}

/** It never depends on the working folder: MCP clients start their servers in `/`. */
export function folderFor(beside: Frame): Folder {
  const root = packageOf(beside);
  const { bin, name, private: isPrivate } = manifestIn(root) ?? {};
  // An image's own user may not write where its code lies.
  const hasOwnUser = /^USER\s+(?!root\b)/m.test(readSource(join(root, "Dockerfile")).text ?? "");
  // A published command runs from a package manager's cache, and a build may put the module at another depth.
  if ((bin && isPrivate !== true) || !keepsItsDepth(beside) || hasOwnUser) {
    // Many programs are called `server`, and must not share their records.
    const digest = createHash("sha256").update(root).digest("hex").slice(0, 8);
    const own = `${(typeof name === "string" ? name : basename(root)).replace(/[^\w-]+/g, "-").replace(/^-/, "")}-${digest}`;
    return {
      shown: `~/${FOLDER}/${own}`,
      why: "In the home folder, so that it is the same wherever the program is built or started.",
      codeIn(text) {
        text.import("{ homedir }", "node:os");
        text.import("{ join }", "node:path");
        return `join(homedir(), ${text.string(FOLDER)}, ${text.string(own)})`;
      },
      changes: () => [],
    };
  }
  return {
    shown: shownPath(join(root, FOLDER)),
    why: "Found from this file, so that it is the same wherever the program is started.",
    codeIn(text) {
      const way = text.string(relative(dirname(beside.file.path), join(root, FOLDER)).replaceAll(sep, "/"));
      if (!runsAsCommonJs(beside)) return `new URL(${way}, import.meta.url)`;
      text.import("{ join }", "node:path");
      return `join(__dirname, ${way})`;
    },
    changes: () => ignoring(root),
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
