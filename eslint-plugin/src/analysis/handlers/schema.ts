import type { TSESTree } from "@typescript-eslint/utils";
import { INPUT_SCHEMA } from "../heuristics/tools.ts";
import { indexOf } from "../syntax/file-index.ts";
import { argumentsOf, keyName, propertyNamed } from "../syntax/nodes.ts";
import { refTo, remembered, type Ref } from "../values/frame.ts";
import { callsIn, isCallStep } from "../values/origin.ts";
import { constantString, resolve, soleExpression } from "../values/resolve.ts";
import { piecesOf, sketch } from "../values/text.ts";
import type { Handler } from "./handler.ts";

export interface SchemaField {
  readonly name: string;
  readonly property: Ref<TSESTree.Property>;
  readonly description: string;
}

/** The fields of a zod object, a bare zod shape or a JSON schema, as far as they are spelled out. */
export const schemaFields = remembered((schema: Ref): readonly SchemaField[] => fieldsAt(schema, 0));

function fieldsAt(schema: Ref, depth: number): SchemaField[] {
  if (depth > 4) return [];
  return resolve(schema).flatMap((origin) => {
    if (origin.kind !== "expression") {
      const shapes = callsIn(origin.path).flatMap((call) => argumentsOf(call.node).map((node) => refTo(node, call)));
      return shapes.flatMap((shape) => fieldsAt(shape, depth + 1));
    }
    const { node } = origin.ref;
    if (node.type !== "ObjectExpression") return [];
    const properties = propertyNamed(node, "properties");
    if (properties && propertyNamed(node, "type")) return fieldsAt(refTo(properties.value, origin.ref), depth + 1);
    return node.properties.flatMap((property) => {
      if (property.type === "SpreadElement") return fieldsAt(refTo(property.argument, origin.ref), depth + 1);
      const name = keyName(property);
      return name === undefined
        ? []
        : {
            name,
            property: refTo(property, origin.ref),
            description: descriptionOf(refTo(property.value, origin.ref)),
          };
    });
  });
}

function descriptionOf(field: Ref): string {
  if (soleExpression(field)) return constantString(field, ["description"]) ?? "";
  const path = resolve(field)[0]?.path ?? [];
  const call = path[path.lastIndexOf("describe") + 1];
  const text = path.includes("describe") && isCallStep(call) ? argumentsOf(call.node)[0] : undefined;
  return text && isCallStep(call) ? sketch(piecesOf(refTo(text, call))) : "";
}

export function schemaField({ inputSchema }: Handler, [name]: readonly string[]): SchemaField | undefined {
  return inputSchema && schemaFields(inputSchema).find((field) => field.name === name);
}

/** The field of an input. A handler for many tools has no schema of its own, so each in its file may be the one. */
export function fieldsNamed(handler: Handler, input: readonly string[]): SchemaField[] {
  if (handler.inputSchema || handler.name) return [schemaField(handler, input) ?? []].flat();
  const { frame } = handler.declaration;
  return listedFields({ node: frame.file.ast, frame }).filter(({ name }) => name === input.at(-1));
}

const listedFields = remembered((program: Ref): SchemaField[] =>
  indexOf(program.frame.file).objects.flatMap((object) => {
    const schema = propertyNamed(object, INPUT_SCHEMA);
    return schema ? schemaFields(refTo(schema.value, program)) : [];
  }),
);
