import type { Dependency } from "../../analysis/source.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import type { Fix } from "../fix.ts";

// What a program must have before fixed code can run, in the words that tell the user to add it.

export const NEEDS_SCOPE =
  "A key or guard throws `MissingScopeError` unless it runs in a scope. Wherever a turn or a request starts, add " +
  '`withIntentScope(userId + ":" + messageId, () => …)`, with ids that a retry keeps.';

export const NEEDS_STORE =
  "A guard or lock throws `MissingStoreError` until the program has a store that all its processes share. " +
  "`surefoot init` chooses one, or add `configure({ store: postgresStore(pool) })` at start-up.";

/** The rest of the project has the runtime, so nothing else would remind its user of this package. */
const IN_NESTED_PACKAGE = "Its package may be shipped without the one above it.";
const isInNestedPackage = (need: string): boolean => need.endsWith(IN_NESTED_PACKAGE);

/** Whether the fixed code would throw until its user has written more. */
export const isIncomplete = ({ needs = [] }: Fix): boolean =>
  needs.includes(NEEDS_SCOPE) || needs.includes(NEEDS_STORE) || needs.some(isInNestedPackage);

/** What the program would lack after these fixes, and the step that gives it. */
export function lackAfter(fixes: readonly Fix[]): { lack: string; step: string } {
  const lacks = (need: string): boolean => fixes.some(({ needs }) => needs?.includes(need));
  if (!lacks(NEEDS_STORE) && !lacks(NEEDS_SCOPE))
    return { lack: RUNTIME_PACKAGE, step: "Run `surefoot init` in each package that is named above," };
  // With a store, the whole repair may be on offer, which sets the scope.
  if (!lacks(NEEDS_STORE))
    return { lack: "a scope", step: "Run `surefoot init` if you have not, or else set one where the turn starts," };
  return { lack: lacks(NEEDS_SCOPE) ? "a scope or a store" : "a store", step: "Run `surefoot init`" };
}

/** What stands between a file and an import of the runtime, if anything does. */
export function runtimeNeed({ is, folder, isDeclaredAbove }: Dependency): string | undefined {
  const manifest = `\`${folder}/package.json\``;
  switch (is) {
    case "declared":
      return undefined;
    case "missing":
      return folder === undefined
        ? `The fixed code does not load until ${RUNTIME_PACKAGE} is installed: run \`npm init\` and then \`surefoot init\`.`
        : `The fixed code does not load until ${manifest} depends on ${RUNTIME_PACKAGE}: run \`surefoot init\` in that folder.${isDeclaredAbove ? ` ${IN_NESTED_PACKAGE}` : ""}`;
    case "development":
      return `The fixed code does not load in production until ${manifest} moves ${RUNTIME_PACKAGE} to \`dependencies\`.`;
    case "unpublishable":
      return (
        `Those who install this package cannot get ${RUNTIME_PACKAGE} from its local path. In ${manifest}, add ` +
        `\`"bundleDependencies": ["${RUNTIME_PACKAGE}"]\`, or \`"private": true\` if it is never published.`
      );
  }
}
