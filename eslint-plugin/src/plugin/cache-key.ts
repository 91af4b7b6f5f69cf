import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { analyse } from "../analysis/facts.ts";
import { identified } from "../check/identity.ts";
import { PRESETS } from "../check/presets.ts";
import { createConfigFinder, type Config } from "../project/config.ts";
import { findUp, pathBelow } from "../project/paths.ts";
import { createProject, type ProjectFiles } from "../project/project.ts";
import { walk } from "../project/walk.ts";
import { WordIndex } from "../project/word-index.ts";
import { rules } from "../rules/index.ts";
import { PAUSE_MS } from "./surroundings.ts";

// ESLint keeps a file's result while its text and the configuration are the same, and the plugin's version is part of
// that. So the version tells what the project's findings are. A digest of the sources would be cheaper to make, but
// would cost all other rules their cache at each edit.

let last: { readonly stamp: string; readonly idle: number; readonly key: string } | undefined;

/** Changes when any file below the working folder gains or loses a finding, but not when one only moves. */
export function cacheKey(): string | undefined {
  const root = process.cwd();
  if (process.env.SUREFOOT_CACHE_KEY === "off" || !findUp(root, ["package.json", "deno.json", ".git"]))
    return undefined;
  try {
    const configIn = createConfigFinder(rules.map(({ name }) => name));
    const paths = walk(root, { looseRoot: root, configIn }).sort();
    // ESLint asks once for each distinct configuration.
    const index = new WordIndex();
    const stamp = paths.map((path) => path + index.stampOf(path)).join();
    if (last?.stamp === stamp && idleTime() - last.idle < PAUSE_MS) return last.key;

    const project = createProject({ sharesWork: true, isFrozen: true });
    const hash = createHash("sha256");
    for (const path of paths) {
      const found = findingsIn(path, project, configIn(dirname(path)));
      if (found.length > 0) hash.update(JSON.stringify([pathBelow(root, path), found]));
    }
    last = { stamp, idle: idleTime(), key: hash.digest("hex").slice(0, 16) };
    return last.key;
  } catch {
    // Nothing is known, so nothing may be kept. The rules report a bad configuration themselves.
    return `unchecked.${Date.now()}`;
  }
}

const idleTime = (): number => performance.eventLoopUtilization().idle;

/** Under both presets and at any level, since ESLint's configuration is out of sight. */
function findingsIn(path: string, project: ProjectFiles, { vocabulary, baseline, levels }: Config): unknown[] {
  const { file } = project.loadOnce(path);
  if (!file) return [];
  const [facts, held] = [analyse(file, project.viewFrom(file, vocabulary)), baseline?.heldFor(path)];
  try {
    return PRESETS.flatMap((preset) =>
      rules.flatMap((rule) =>
        identified(rule.name, rule.check(facts, preset), facts, { held }).map(({ id, isInBaseline, finding }) => [
          ...[preset, id, isInBaseline, levels.get(rule.name)],
          ...[finding.messageId, finding.data],
        ]),
      ),
    );
  } catch (error) {
    return [String(error)];
  }
}
