import type { Sdk } from "../types.ts";

export const graphileWorker: Sdk = {
  name: "Graphile Worker",
  packages: ["graphile-worker"],
  calls: [
    {
      match: /\.addJob$/,
      does: "send",
      payload: ["0", "1"],
      key: { at: ["2.jobKey"], put: null, namesWork: true, wanted: "strict" },
    },
  ],
  handlers: [{ kind: "job", parameterType: /^JobHelpers$/ }],
};
