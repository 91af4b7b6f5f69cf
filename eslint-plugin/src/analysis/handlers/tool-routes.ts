import { VOICE_SERVICE } from "../../catalog/entry-points.ts";
import type { HandlerSpec } from "../../catalog/types.ts";
import { HOLDS_TOOL_ROUTES } from "../heuristics/routes.ts";
import type { SourceFile } from "../source.ts";
import { codeOf } from "../syntax/comments.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  declaredName,
  functionAround,
  stringOf,
  type FunctionNode,
} from "../syntax/nodes.ts";
import type { Frame, Ref } from "../values/frame.ts";
import { bareHandler } from "./declared.ts";
import type { Handler } from "./handler.ts";

// A voice service runs the model itself, and calls each tool as a route of the program.

/** The service makes the model's answer from the response. */
const SPEC: HandlerSpec = { kind: "tool", answersCaller: true };

export function toolRoutesIn(frame: Frame, functions: readonly Ref<FunctionNode>[]): Handler[] {
  const places = frame.file.path
    .replace(/\.\w+$/, "")
    .split(/[\\/]/)
    .slice(-1 - MAX_FOLDERS_UP);
  const isInToolFolder = places.some((name) => HOLDS_TOOL_ROUTES.test(name));
  const routes = functions.flatMap((fn): [Ref<FunctionNode>, string][] => {
    if (isInToolFolder && !functionAround(fn.node) && declaredName(fn.node) === "POST")
      return [[fn, places.at(-2) ?? ""]];
    const call = callTaking(fn.node);
    const isPost = call && calleeName(call) === "post" && argumentsOf(call).at(-1) === fn.node;
    const [root, ...parts] = (isPost && stringOf(argumentsOf(call)[0])?.split("/")) || [];
    const isTool = root === "" && (isInToolFolder || parts.some((part) => HOLDS_TOOL_ROUTES.test(part)));
    return isTool ? [[fn, parts.at(-1) ?? ""]] : [];
  });
  // A route for all the tools is a dispatcher, and its branches have the names.
  const nameOf = (part: string): string | undefined =>
    HOLDS_TOOL_ROUTES.test(part) || /^[:[]|^$/.test(part) ? undefined : part;
  return routes.length > 0 && hasVoiceService(frame)
    ? routes.map(([fn, part]) => bareHandler(undefined, SPEC, fn, nameOf(part)))
    : [];
}

const MAX_FOLDERS_UP = 2;

const hasVoiceService = ({ world, file }: Frame): boolean =>
  VOICE_SERVICE.test(codeOf(file)) ||
  importsIn(file).some((source) => VOICE_SERVICE.test(codeOf(world.project.importFile(file.path, source) ?? file)));

const importsIn = (file: SourceFile): string[] => indexOf(file).imports.map(({ source }) => source.value);
