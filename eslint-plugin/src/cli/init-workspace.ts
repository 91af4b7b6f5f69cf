import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../project/json.ts";
import { manifestIn } from "../project/manifests.ts";
import { foldersUpFrom, pathBelow } from "../project/paths.ts";
import { readSource } from "../project/read.ts";

/** The patterns of a workspace's packages, if the folder is its root. */
function patternsIn(folder: string): string[] | undefined {
  const pnpm = join(folder, "pnpm-workspace.yaml");
  if (existsSync(pnpm)) {
    const list = /^packages:(.*(?:\n(?:[ \t#-].*|\r?))*)/m.exec(readSource(pnpm).text ?? "")?.[1] ?? "";
    return (
      list
        .replace(/#.*/g, "")
        .replace(/^\s*- /gm, "")
        .match(/[^\s"',[\]]+/g) ?? []
    );
  }
  const { workspaces } = manifestIn(folder) ?? {};
  const list = isRecord(workspaces) ? workspaces.packages : workspaces;
  return Array.isArray(list) ? list.map(String) : undefined;
}

function matches(pattern: string, steps: string): boolean {
  const source = pattern.replace(/^!?(\.\/)?|\/$/g, "").replace(/\/\*\*|\*\*\/?|\*|\{[^}]*\}|[^\w/-]/g, (part) =>
    part === "/**"
      ? "(/.*)?"
      : part.startsWith("**")
        ? ".*"
        : part === "*"
          ? "[^/]*"
          : part.length > 1
            ? `(${part
                .slice(1, -1)
                .replace(/[^\w,-]/g, "\\$&")
                .replaceAll(",", "|")})`
            : `\\${part}`,
  );
  return new RegExp(`^${source}$`).test(steps);
}

/** Whether the package in `folder` is one of the workspace at `root`. */
export function isMember(root: string, folder: string): boolean {
  const steps = pathBelow(root, folder);
  const last = steps ? patternsIn(root)?.findLast((pattern) => matches(pattern, steps)) : undefined;
  return last !== undefined && !last.startsWith("!");
}

/** The root of the workspace that a package belongs to, which may be the package itself. */
export function workspaceAround(folder: string): string | undefined {
  return [...foldersUpFrom(folder)].find((root) => (root === folder ? patternsIn(root) : isMember(root, folder)));
}
