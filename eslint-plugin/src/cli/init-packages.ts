// Adds dependencies with the project's own package manager.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { detect, resolveCommand } from "package-manager-detector";
import { readSource, withoutBom } from "../project/read.ts";
import { UsageError } from "./exit.ts";
import type { Change, Step } from "./init-step.ts";
import { workspaceAround } from "./init-workspace.ts";
import { replaceFile } from "./replace-file.ts";
import { shownPath } from "./terminal.ts";

export type Dependency = readonly [name: string, range: string];

/** How a package's own package.json asks for another. */
export function declaredRange(folder: string, name: string): string | undefined {
  const path = join(folder, "package.json");
  try {
    const manifest = JSON.parse(withoutBom(readSource(path).text ?? "")) as Record<
      string,
      Record<string, string> | undefined
    >;
    return (manifest.dependencies?.[name] ?? manifest.devDependencies?.[name])?.toString();
  } catch (error) {
    throw new UsageError(`${path} is not valid: ${(error as Error).message}`);
  }
}

export const inFolder = (folder: string): string => (folder === process.cwd() ? "" : ` in ${shownPath(folder)}`);

export async function planAdd(folder: string, packages: readonly Dependency[], isDev = false): Promise<Step> {
  return {
    change: await adding(folder, packages, isDev),
    outcome: `Installed ${packages.map(([name]) => name).join(", ")}${inFolder(folder)}.`,
  };
}

/** The root of the Yarn 1 workspace that a package lies in. */
export async function yarnWorkspaceAround(folder: string): Promise<string | undefined> {
  const root = workspaceAround(folder);
  return root && (await detect({ cwd: root }))?.agent === "yarn" ? root : undefined;
}

export async function adding(folder: string, packages: readonly Dependency[], isDev = false): Promise<Change> {
  const yarnRoot = await yarnWorkspaceAround(folder);
  if (yarnRoot && yarnRoot !== folder) return addingFromRoot(yarnRoot, folder, packages, isDev);
  const detected = (await detect({ cwd: folder }))?.agent ?? "npm";
  // Deno cannot install a tarball, but it does read node_modules.
  const agent = detected === "deno" ? "npm" : detected;
  // pnpm and Yarn 1 otherwise refuse to add to the root of a workspace.
  const flags = agent.startsWith("pnpm") || agent === "yarn" ? ["--ignore-workspace-root-check"] : [];
  // A shell on Windows would drop the caret.
  const specs = packages.map(([name, range]) => `${name}@${range.replace(/^\^/, "")}`);
  const resolved = resolveCommand(agent, "add", [...flags, ...(isDev ? ["-D"] : []), ...specs]);
  if (!resolved) throw new UsageError(`Surefoot does not know how to add a package with ${agent}.`);
  const command = [resolved.command, ...resolved.args].join(" ");
  return { intent: `run \`${command}\`${inFolder(folder)}`, make: () => run(command, folder) };
}

/** Yarn 1 reads the paths in its lockfile from the working folder, so `yarn add` in a member cannot find a tarball. */
function addingFromRoot(root: string, folder: string, packages: readonly Dependency[], isDev: boolean): Change {
  const path = join(folder, "package.json");
  function make(): void {
    const before = readSource(path).text ?? "";
    const after = withDependencies(before, packages, isDev ? "devDependencies" : "dependencies");
    const failure = replaceFile(path, before, after);
    if (failure) throw new UsageError(`${shownPath(path)}: ${failure}`);
    try {
      run("yarn install", root);
    } catch (error) {
      replaceFile(path, after, before);
      throw error;
    }
  }
  const specs = packages.map(([name, range]) => `${name}@${range}`).join(" ");
  return { intent: `add ${specs} to ${shownPath(path)}, and run \`yarn install\`${inFolder(root)}`, make };
}

type Manifest = Record<string, unknown>;

/** As a package manager writes it: with the file's indentation and line ends. */
export function withManifest(text: string, change: (manifest: Manifest) => void): string {
  const manifest = JSON.parse(withoutBom(text)) as Manifest;
  change(manifest);
  const json = `${JSON.stringify(manifest, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
  return text.includes("\r\n") ? json.replaceAll("\n", "\r\n") : json;
}

const withDependencies = (text: string, packages: readonly Dependency[], list: string): string =>
  withManifest(text, (manifest) => {
    for (const [name] of packages) Reflect.deleteProperty(manifest.devDependencies ?? {}, name);
    const entries = Object.entries({ ...(manifest[list] as object | undefined), ...Object.fromEntries(packages) });
    manifest[list] = Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  });

function run(command: string, cwd: string): void {
  // Through a shell, which Windows needs to start npm. No word of the command comes from the user.
  const { status } = spawnSync(command, { cwd, stdio: "inherit", shell: true });
  if (status !== 0)
    throw new UsageError(`\`${command}\` failed. Mend the cause above and run \`surefoot init\` again.`);
}
