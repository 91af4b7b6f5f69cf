import { handlersIn } from "../analysis/handlers/find.ts";
import { footprintOf } from "../analysis/model/footprint.ts";
import type { Place } from "../analysis/source.ts";
import { indexOf } from "../analysis/syntax/file-index.ts";
import { argumentsOf, callOn, stringOf } from "../analysis/syntax/nodes.ts";
import { placeOf, type Frame } from "../analysis/values/frame.ts";
import { sdksOfPackage } from "../catalog/index.ts";
import { outlinesIn, untracedIn, type Tool } from "./tools.ts";

/** What the rules have looked at in one file. Plain data. */
export interface FileCoverage {
  readonly tools: readonly Pick<Tool, "name" | "isToolSet" | "guessedFrom" | "runs">[];
  /** Each is named by its function's place, as the file that registers it may know it too. */
  readonly jobs: readonly string[];
  readonly routes: readonly string[];
  /** The calls of its handlers that lead out of sight. Each is named by its place, as handlers may share one. */
  readonly untraced: readonly string[];
  /** The imported packages that declare tools. */
  readonly agentSdks: readonly string[];
}

export const isAgentSdk = (name: string): boolean =>
  sdksOfPackage(name).some(({ handlers = [] }) => handlers.some(({ kind }) => kind === "tool"));

const nameOf = ({ file, start }: Place): string => `${file.path}@${start}`;

/** It uses what the rules have worked out, and so costs little after them. */
export function coverageIn(frame: Frame): FileCoverage {
  const tools = outlinesIn(frame);
  const ofKind = (kind: string): ReturnType<typeof handlersIn> =>
    handlersIn(frame).filter(({ spec }) => spec.kind === kind);
  const [jobs, routes] = [ofKind("job"), ofKind("route")];
  const untraced = [
    ...tools.flatMap((tool) => (tool.isToolSet ? [] : tool.untraced)),
    ...[...jobs, ...routes].flatMap((handler) => untracedIn(handler, footprintOf(handler.fn))),
  ];
  return {
    tools: tools.map(({ name, isToolSet, guessedFrom, runs }) => ({ name, isToolSet, guessedFrom, runs })),
    jobs: jobs.map(({ fn }) => nameOf(placeOf(fn))),
    routes: routes.map(({ fn }) => nameOf(placeOf(fn))),
    untraced: [...new Set(untraced.map(({ place }) => nameOf(place)))],
    agentSdks: agentSdksIn(frame),
  };
}

export function agentSdksIn({ file }: Frame): string[] {
  const { imports, identifiers } = indexOf(file);
  const required = (identifiers.get("require") ?? []).flatMap((id) => callOn(id) ?? []).flatMap(argumentsOf);
  return [...imports.map(({ source }) => source), ...required]
    .flatMap((specifier) => /^(?:npm:|jsr:)?((?:@[^/]+\/)?[^/@.][^/@]*)/.exec(stringOf(specifier) ?? "")?.[1] ?? [])
    .filter(isAgentSdk);
}
