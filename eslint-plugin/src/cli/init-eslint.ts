import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageName } from "../package-info.ts";
import { findUp } from "../project/paths.ts";
import { readSource } from "../project/read.ts";
import { NO_CONFIG } from "../project/config.ts";
import { walk } from "../project/walk.ts";
import { addPreset, newConfig } from "./eslint-config.ts";
import { UsageError } from "./exit.ts";
import { formatAsBefore } from "./formatter.ts";
import type { Step } from "./init-step.ts";
import { isInstalled } from "./installed.ts";
import { replaceFile, whyNotReplaceable } from "./replace-file.ts";
import { shownPath } from "./terminal.ts";

const FLAT_CONFIGS = ["js", "mjs", "cjs", "ts", "mts", "cts"].map((extension) => `eslint.config.${extension}`);
const LEGACY_CONFIGS = ["", ".js", ".cjs", ".json", ".yaml", ".yml"].map((extension) => `.eslintrc${extension}`);
const TYPESCRIPT_PARSERS = ["typescript-eslint", "@typescript-eslint/parser"] as const;

const BY_HAND = `Import surefoot from "${packageName}" in a flat config, and add surefoot.configs.recommended to its list.`;

/** Adds our preset to the project's ESLint config, or writes one. Whatever is in doubt is left to the user. */
export function planEslintSetup(root: string): Step {
  const existing = findUp(root, FLAT_CONFIGS);
  if (!existing && !isInstalled("eslint", root)) {
    return { outcome: "ESLint is not installed, so it was not set up. `surefoot check` works without it." };
  }
  if (!isInstalled(packageName, existing ? dirname(existing) : root)) {
    return {
      outcome: `ESLint was not set up, because its config could not import ${packageName}: it is not installed there.`,
    };
  }
  if (existing) return planEdit(existing, root);
  const legacy = findUp(root, LEGACY_CONFIGS) ?? (hasConfigInManifest(root) ? join(root, "package.json") : undefined);
  if (legacy)
    return {
      outcome: `ESLint was not set up, because a new config would hide the one in ${shownPath(legacy)}. ${BY_HAND}`,
    };
  return planNewConfig(root);
}

function planEdit(path: string, root: string): Step {
  const name = shownPath(path);
  const leaveAlone = (why: string): Step => ({ outcome: `${name} was left as it is. ${why} ${BY_HAND}` });
  const { text, refused } = readSource(path);
  if (text === undefined) return leaveAlone(refused);
  if (new RegExp(`["']${packageName}["']`).test(text)) return { outcome: `${name} already uses Surefoot.` };
  if (dirname(path) !== root) return leaveAlone("It lies outside this package.");
  const obstacle = whyNotReplaceable(path);
  if (obstacle) return leaveAlone(obstacle);
  const edited = addPreset(path, text);
  if (edited === undefined) return leaveAlone("It does not export a plain list of configs.");
  function make(before: string, after: string): void {
    const failure = replaceFile(path, before, formatAsBefore([{ path, before, after }]).texts.get(path) ?? after);
    if (failure) throw new UsageError(`${name}: ${failure}`);
  }
  return {
    change: { intent: `add the recommended preset to ${name}`, make: () => make(text, edited) },
    outcome: `Added the recommended preset to ${name}.${warningOfSkippedTypeScript(root)}`,
  };
}

function planNewConfig(root: string): Step {
  const path = join(root, "eslint.config.mjs");
  const text = newConfig(TYPESCRIPT_PARSERS.find((name) => isInstalled(name, root)));
  const formatted = (): string => formatAsBefore([{ path, after: text }]).texts.get(path) ?? text;
  return {
    change: { intent: `write ${shownPath(path)}`, make: () => writeFileSync(path, formatted(), { flag: "wx" }) },
    outcome: `Wrote ${shownPath(path)}.${warningOfSkippedTypeScript(root)}`,
  };
}

function hasConfigInManifest(root: string): boolean {
  return /"eslintConfig"\s*:/.test(readSource(join(root, "package.json")).text ?? "");
}

/** Without a parser ESLint passes over TypeScript in silence, which looks like a clean result. */
function warningOfSkippedTypeScript(root: string): string {
  if (TYPESCRIPT_PARSERS.some((name) => isInstalled(name, root))) return "";
  const files = walk(root, { looseRoot: root, configIn: () => NO_CONFIG });
  if (!files.some((path) => /\.[cm]?tsx?$/i.test(path))) return "";
  return "\nESLint skips TypeScript files unless its config has a parser for them, such as typescript-eslint. `surefoot check` needs none.";
}
