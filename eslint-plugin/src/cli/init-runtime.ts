import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { detect, resolveCommand } from "package-manager-detector";
import { packageRoot, version } from "../package-info.ts";
import { readSource, withoutBom } from "../project/read.ts";
import { UsageError } from "./exit.ts";
import type { Step } from "./init-step.ts";
import { isInstalled, RUNTIME } from "./installed.ts";

const FOLDER = ".surefoot";
const OUR_COPY = /\.surefoot\/surefoot-runtime-[\w.-]+\.tgz$/;

/** Installs the packed runtime that this package carries, from a copy that stays in the user's project. */
export async function planRuntimeInstall(root: string): Promise<Step> {
  const tarball = readFileSync(join(packageRoot, "dist", `${RUNTIME}.tgz`));
  // Package managers cache a tarball by its path, so other content needs another name.
  const digest = createHash("sha256").update(tarball).digest("hex").slice(0, 8);
  const copy = `${FOLDER}/${RUNTIME}-${version}-${digest}.tgz`;

  const declared = declaredRuntime(root);
  const earlierCopy = declared?.match(OUR_COPY)?.[0];
  const isSettled = earlierCopy ? earlierCopy === copy && existsSync(join(root, copy)) : declared !== undefined;
  if (isSettled && isInstalled(RUNTIME, root)) return { outcome: `${RUNTIME} is already installed.` };

  const command = await addCommand(root, `${RUNTIME}@file:${copy}`);
  function make(): void {
    try {
      mkdirSync(join(root, FOLDER), { recursive: true });
      writeFileSync(join(root, copy), tarball);
      writeFileSync(
        join(root, FOLDER, ".gitignore"),
        "# package.json installs from this folder, so commit it.\n!*.tgz\n",
      );
    } catch (error) {
      throw new UsageError(`Cannot write ${copy} (${(error as NodeJS.ErrnoException).code}).`);
    }
    // Through a shell, which Windows needs to start npm. No word of the command comes from the user.
    const { status } = spawnSync(command, { cwd: root, stdio: "inherit", shell: true });
    if (status !== 0)
      throw new UsageError(`\`${command}\` failed. Mend the cause above and run \`surefoot init\` again.`);
    if (earlierCopy && earlierCopy !== copy) rmSync(join(root, earlierCopy), { force: true });
  }
  return {
    change: { intent: `copy ${RUNTIME} into ${FOLDER}/ and run \`${command}\``, make },
    outcome: `Installed ${RUNTIME} from ${copy}. Commit that folder: package.json refers to it.`,
  };
}

function declaredRuntime(root: string): string | undefined {
  const path = join(root, "package.json");
  try {
    const manifest = JSON.parse(withoutBom(readSource(path).text ?? "")) as Record<
      string,
      Record<string, string> | undefined
    >;
    return (manifest.dependencies?.[RUNTIME] ?? manifest.devDependencies?.[RUNTIME])?.toString();
  } catch (error) {
    throw new UsageError(`${path} is not valid: ${(error as Error).message}`);
  }
}

async function addCommand(root: string, spec: string): Promise<string> {
  const detected = (await detect({ cwd: root }))?.agent ?? "npm";
  // Deno cannot install a tarball, but it does read node_modules.
  const agent = detected === "deno" ? "npm" : detected;
  // pnpm and Yarn 1 otherwise refuse to add to the root of a workspace.
  const flags = agent.startsWith("pnpm") || agent === "yarn" ? ["--ignore-workspace-root-check"] : [];
  const resolved = resolveCommand(agent, "add", [...flags, spec]);
  if (!resolved) throw new UsageError(`Surefoot does not know how to add a package with ${agent}.`);
  return [resolved.command, ...resolved.args].join(" ");
}
