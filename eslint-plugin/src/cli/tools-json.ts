import type { Row } from "./tools-table.ts";

export function toolAsJson({
  name,
  at,
  isToolSet,
  effects,
  untraced,
  keyed,
  versioned,
  structured,
}: Row): Record<string, unknown> {
  return {
    name: name ?? null,
    ...at,
    toolSet: isToolSet,
    effects: effects.map(({ label, does, consequence, isInferred, at }) => ({
      call: label,
      kind: does,
      consequence,
      inferred: isInferred,
      ...at,
    })),
    untraced: untraced.map(({ label, at }) => ({ call: label, ...at })),
    keyed,
    versioned,
    structured,
  };
}
