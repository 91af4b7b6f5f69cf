import { placeFor } from "../../analysis/decisions/deciding-functions.ts";
import { loopWritesAmong, loopWritesIn, type LoopWrite } from "../../analysis/decisions/tool-loop.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { contains, propertyNamed, type Node } from "../../analysis/syntax/nodes.ts";
import { spreadOf } from "../../analysis/values/flow.ts";
import { fileFrame, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { callsIn } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";

export interface BlindWrite extends LoopWrite {
  /** Where to report it, in the checked file. */
  readonly at: Ref;
}

/** The unchecked writes among the tools that a file declares, and among those that it puts into one set. */
export function blindWritesIn(frame: Frame): BlindWrite[] {
  const own = loopWritesIn(frame).map((write) => {
    const { tool, act } = write;
    return { ...write, at: placeFor(frame, act.site.call, tool) ?? tool.declaration };
  });
  return oncePerPlace([...own, ...setsIn(frame).flatMap(acrossFiles)].filter(({ isChecked }) => !isChecked));
}

/** Each `tools: { a, b }` and `tools: [a, b]`, as its entries. */
function setsIn(frame: Frame): Ref[][] {
  return indexOf(frame.file).objects.flatMap((object) => {
    const value = propertyNamed(object, "tools")?.value;
    const set = value && soleExpression({ node: value, frame });
    return set && isInFile(frame, set) ? [entriesOf(set.node).map((node) => refTo(node, set))] : [];
  });
}

function entriesOf(set: Node): Node[] {
  if (set.type === "ArrayExpression") return set.elements.flatMap((element) => (element ? spreadOf(element) : []));
  return set.type === "ObjectExpression"
    ? set.properties.map((one) => (one.type === "Property" ? one.value : one.argument))
    : [];
}

function acrossFiles(entries: readonly Ref[]): BlindWrite[] {
  const places = new Map(entries.flatMap((entry) => toolsAt(entry).map((tool) => [tool, entry] as const)));
  return loopWritesAmong([...places.keys()]).flatMap((write) => {
    const { frame } = write.tool.declaration;
    const showsAlone = loopWritesIn(fileFrame(frame.world, frame.file)).some(({ tool }) => tool === write.tool);
    const at = places.get(write.tool);
    return at && !showsAlone ? { ...write, at } : [];
  });
}

function toolsAt(entry: Ref): Handler[] {
  const definitions = resolve(entry).flatMap((origin) =>
    origin.kind === "expression" ? origin.ref : callsIn(origin.path),
  );
  return definitions.flatMap(({ node, frame: { world, file } }) =>
    handlersIn(fileFrame(world, file)).filter(
      ({ spec, declaration }) => spec.kind === "tool" && contains(node, declaration.node),
    ),
  );
}
