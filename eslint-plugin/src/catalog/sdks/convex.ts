import type { CallSpec, Sdk } from "../types.ts";

// One mutation is a serialisable transaction. A query followed by a mutation is not.
const inMutation = { distinctive: "1", isSerialised: true } as const;
// A function's table is out of sight, but no two tables share an id.
const byId = (spec: CallSpec): CallSpec[] => [
  { ...spec, when: ["1.id", /^/], resourceName: "Convex", filter: ["1.id"] },
  spec,
];
const tool = {
  kind: "tool",
  call: /^createTool$/,
  definition: ["0"],
  inputSchema: ["0.inputSchema", "0.args"],
  input: ["1"],
  changing: { "2.toolCallId": "callId" },
} as const;

// Its context comes from generated code, so the calls are known by their shape.
export const convex: Sdk = {
  name: "Convex",
  packages: ["convex", "@convex-dev/agent"],
  calls: [
    { ...inMutation, match: /(^|\.)ctx\.db\.insert$/, does: "create", resource: ["0"], payload: ["1"] },
    // The table's name may come before the id.
    { ...inMutation, match: /(^|\.)ctx\.db\.patch$/, does: "update", filter: ["-2"], payload: ["-1"] },
    ...byId({ match: /(^|\.)ctx\.runQuery$/, does: "read", distinctive: true, filter: ["1"] }),
    ...byId({ match: /(^|\.)ctx\.runMutation$/, does: "update", distinctive: true, payload: ["1"] }),
    // From outside its own functions.
    ...byId({ match: /(^|\.)(fetchQuery|Convex(Http)?Client\.query)$/, does: "read", filter: ["1"] }),
    ...byId({ match: /(^|\.)(fetchMutation|Convex(Http)?Client\.mutation)$/, does: "update", payload: ["1"] }),
  ],
  handlers: [
    {
      kind: "route",
      call: /(^|\.)(action|internalAction)(Generic)?$/,
      distinctive: true,
      at: "0.handler",
      neverRepeats: true,
    },
    { ...tool, at: "0.execute" },
    { ...tool, at: "0.handler" },
  ],
};
