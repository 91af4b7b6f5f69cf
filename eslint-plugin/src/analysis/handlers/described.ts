import { attached } from "../attached.ts";
import { HOLDS_SCHEMA, INPUT_SCHEMA } from "../heuristics/tools.ts";
import { framesWith } from "../links/mentions.ts";
import type { SourceFile } from "../source.ts";
import { indexOf } from "../syntax/file-index.ts";
import { propertyNamed, stringOf, type Node } from "../syntax/nodes.ts";
import type { Frame } from "../values/frame.ts";

// The descriptions of tools that a model or a client is sent, wherever their code lies.

export const describesTool = (object: Node | undefined): boolean =>
  propertyNamed(object, INPUT_SCHEMA) !== undefined ||
  (propertyNamed(object, "description") !== undefined && propertyNamed(object, HOLDS_SCHEMA) !== undefined);

export const describedToolsIn = attached(
  (file: SourceFile) =>
    new Set(
      indexOf(file).objects.flatMap((one) => (describesTool(one) && stringOf(propertyNamed(one, "name")?.value)) || []),
    ),
);

/** Whether some file of the package describes a tool of this name. */
export const isDescribedTool = (frame: Frame, name: string): boolean =>
  describedToolsIn(frame.file).has(name) ||
  (/\w/.test(name) &&
    framesWith(frame, { words: name.match(/\w+/g) ?? [] }).some(({ file }) => describedToolsIn(file).has(name)));
