import type { CallSpec } from "./types.ts";

// What the entries of many SDKs have in common.

export const payment = { does: "create", consequence: "money" } as const;
export const message = { does: "send", consequence: "message" } as const;
/** An issue, an order, a booking or the like. */
export const commitment = { does: "create", duplicatesHarm: true } as const;

/** The rest of an API whose methods start with plain verbs. */
export const OTHER_WRITES: readonly CallSpec[] = [
  { match: /\.create\w*$/, does: "create" },
  { match: /\.(update|edit|replace|upsert|cancel)\w*$/, does: "update" },
  { match: /\.(delete|remove|destroy|archive)\w*$/, does: "delete", payload: [] },
];

/** A tool whose call takes one object, which describes it and has its function under `run`. */
export const toolIn = (run: string) =>
  ({
    kind: "tool",
    at: `0.${run}`,
    name: ["0.name"],
    definition: ["0"],
    inputSchema: ["0.inputSchema", "0.parameters"],
  }) as const;
