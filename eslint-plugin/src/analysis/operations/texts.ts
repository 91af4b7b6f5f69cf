import { stringOf } from "../syntax/nodes.ts";
import { trace } from "../values/flow.ts";
import type { Ref } from "../values/frame.ts";

/** The pieces of written text that a value may be made of, each alternative included. A tag such as `gql` is a package's. */
export function textsIn(value: Ref, throughPackages = false): { text: string; ref: Ref }[] {
  const texts: { text: string; ref: Ref }[] = [];
  trace(value, (origin) => {
    if (origin.kind !== "expression") return origin.kind === "global" || throughPackages;
    const { node } = origin.ref;
    const own = node.type === "TemplateLiteral" ? node.quasis.map(({ value }) => value.raw) : [stringOf(node)];
    texts.push(...own.flatMap((text) => (text ? { text, ref: origin.ref } : [])));
    return true;
  });
  return texts;
}

/** The field that a GraphQL mutation in one of the values calls. */
export const mutationAmong = (values: readonly Ref[]): string | undefined =>
  values
    .flatMap((value) => textsIn(value, true))
    .map(({ text }) => /^\s*mutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)/m.exec(text)?.[1])
    .find(Boolean);
