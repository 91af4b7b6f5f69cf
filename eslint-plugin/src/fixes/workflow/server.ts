import { handlerRegisteredBy } from "../../analysis/handlers/declared.ts";
import { definedValues, type Handler } from "../../analysis/handlers/handler.ts";
import { guardsServer, nameOfTool, serverSdkOf, toolGuardsNear } from "../../analysis/keys/workflows.ts";
import { asPattern, framesWith } from "../../analysis/links/mentions.ts";
import { apiCallsAt } from "../../analysis/operations/api.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { statementAround, statementsOf } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  endOf,
  functionAround,
  isSameAccess,
  offsetsOf,
  propertyNamed,
  receiverOf,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode } from "../../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { MODEL_PACKAGES } from "../../catalog/index.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { loadStore } from "./store.ts";
import { servedAt } from "./turn-ids.ts";

const SOON =
  "For ten minutes after a success, an identical call from the same caller does nothing and says so, unless it has the new input `repeat: true`.";

/** Guards an MCP server for this tool: where the package makes its only server, or else where the tool is registered. */
export function guardServer(from: Rewrite, handler: Handler, operation: KnownOperation): void {
  need(serverSdkOf(handler) || !handler.framework, "noToolSet");
  const name = nameOfTool(handler, operation);
  const registration = indexOf(handler.declaration.frame.file)
    .calls.map((node) => refTo(node, handler.declaration))
    .find((call) => handlerRegisteredBy(call)?.fn.node === handler.fn.node);
  // The name of a function or a class need not be the one that clients see.
  const isListed =
    name !== undefined &&
    (registration !== undefined || definedValues(handler, "name").length > 0) &&
    /^[\w.-]+$/.test(name);
  const [made, other] = serversNear(handler);
  const place = made && !other ? made : registration;
  // A tool of the program's own making is the server's, unless the program has a model of its own that could call it.
  need(place && (serverSdkOf(handler) || handler.spec.result === "mcp" || !loadsModel(handler.fn.frame)), "noToolSet");
  const rewrite = from.at(place);
  rewrite.risks.add(SOON);
  const server = place === made ? made.node : receiverOf(place.node);
  need(server && (place === made || accessPath(server)), "noToolSet");

  const present = toolGuardsNear(place.frame).find(({ node, frame }) => {
    const [first] = argumentsOf(node);
    if (place === made) return callTaking(server) === node;
    return (
      frame.file === rewrite.file &&
      first &&
      isSameAccess(first, server) &&
      functionAround(node) === functionAround(server)
    );
  });
  const list =
    present && guardsServer(present) ? propertyNamed(argumentsOf(present.node)[1], "only")?.value : undefined;
  const last = list?.type === "ArrayExpression" ? list.elements.at(-1) : undefined;
  if (last && isListed) return rewrite.insert(endOf(last), `, ${rewrite.string(name)}`);
  // This tool's name is not known, so the guard has to cover them all.
  const only = list?.parent?.type === "Property" ? list.parent : undefined;
  if (only)
    return rewrite.replaceRange(
      ...offsetsOf(only.parent.properties.length > 1 ? only : only.parent),
      only.parent.properties.length > 1 ? "only: undefined" : "{}",
    );
  need(!present, "noToolSet");

  const served = servedAt(place) ?? [];
  const entries = [
    ...(isListed ? [`only: [${rewrite.string(name)}]`] : []),
    ...(served.length > 0 ? [`owner: [${served.join(", ")}]`] : []),
  ];
  const [head, tail] = [
    `${rewrite.imported("guardTools", server)}(`,
    entries.length > 0 ? `, { ${entries.join(", ")} })` : ")",
  ];
  if (place === made) rewrite.wrap(server, head, tail);
  else {
    const statement = statementAround(place.node);
    need(
      statement.parent && statementsOf(statement.parent) && functionAround(statement) === functionAround(server),
      "conditional",
    );
    rewrite.addBefore(statement, head + rewrite.source(server) + tail);
  }
  loadStore(rewrite, place.frame);
}

const serversNear = ({ declaration }: Handler): Ref<CallNode>[] =>
  framesWith(declaration.frame, { words: ["new"], patterns: [/\bnew\s+[\w.]*Server\b/] })
    .flatMap((frame) =>
      indexOf(frame.file).calls.flatMap((node) => (node.type === "NewExpression" ? { node, frame } : [])),
    )
    .filter((call) =>
      apiCallsAt(call).some(
        ({ isTraced, sdks, dotted }) => isTraced && sdks.some((sdk) => sdk.toolServers?.test(dotted)),
      ),
    );

const MODEL_IMPORT = new RegExp(
  `(from|require\\(|import\\()\\s*["'](npm:)?(${MODEL_PACKAGES.map(asPattern).join("|")})["'/@]`,
);

const loadsModel = (frame: Frame): boolean =>
  framesWith(frame, { words: [], patterns: [MODEL_IMPORT] }).some(({ file }) => MODEL_IMPORT.test(file.text));
