import { SDKS } from "./all.ts";
import { byName } from "./by-name.ts";
import type { Sdk } from "./types.ts";

export const sdksOfPackage = byName((name): readonly Sdk[] => {
  const matches = (known: string): boolean =>
    known.endsWith("*") ? name.startsWith(known.slice(0, -1)) : name === known;
  return SDKS.filter((sdk) => sdk.packages.some(matches));
});

const byGlobal = new Map<string, Sdk[]>();
for (const sdk of SDKS) for (const name of sdk.globals ?? []) byGlobal.set(name, [...(byGlobal.get(name) ?? []), sdk]);

export const sdksOfGlobal = (name: string): readonly Sdk[] => byGlobal.get(name) ?? [];

export const sdkNamed = (name: string | undefined): Sdk | undefined => SDKS.find((sdk) => sdk.name === name);

/** The packages by which a program calls a model. A server only asks its client's. */
export const MODEL_PACKAGES = SDKS.flatMap(({ packages, calls = [], toolServers }) =>
  !toolServers && calls.some(({ does }) => does === "model") ? packages : [],
);

/** The pauses that run their function again from the top, each with the start of its package's name. */
export const RESTARTING = SDKS.flatMap(({ packages: [name = ""], calls = [] }) =>
  calls.flatMap((spec) => (spec.restarts ? { ...spec, from: name.replace("*", "") } : [])),
);
/** The text of a call of one. */
export const RESTARTING_NAME = new RegExp(
  `\\b(${RESTARTING.flatMap(({ match }) => match.source.match(/\w+/g) ?? []).join("|")})[<(]`,
);

export const RETRY_PLUGINS = SDKS.flatMap(({ retryPlugin }) => retryPlugin?.name ?? []);

const TURN_CALLS = new RegExp(SDKS.flatMap(({ turns }) => turns?.call.source ?? []).join("|"));

/** Whether some SDK's agent runs a whole turn by a method of this name. */
export const mayRunTurn = (method: string): boolean => TURN_CALLS.test(`.${method}`);

export const RUNTIME_PACKAGE = "surefoot-runtime";
/** Its functions that run their callback once, in place, and give its result. Code means the same inside them. */
export const RUNS_IN_PLACE = /^(guard(Job|Decision|ToolCall)|with(IntentScope|Turn|Lock))$/;
/** Those that guard one effect. They run their callback once, or give what an earlier run of it gave. */
export const GUARDS_EFFECT = /^guard(Effect|Step)$/;

export const isRuntimeWrapper = (name = ""): boolean => RUNS_IN_PLACE.test(name) || GUARDS_EFFECT.test(name);

/** Decorators of tools whose method may take a client before its input, which is last. */
export const TAKES_INPUT_LAST = /^CreateAction$/;
