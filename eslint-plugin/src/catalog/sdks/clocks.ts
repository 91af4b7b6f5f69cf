import type { Sdk } from "../types.ts";

export const clocks: Sdk = {
  name: "dates",
  packages: ["dayjs", "moment", "luxon"],
  unstable: [{ match: /^(default\.)?(valueOf|unix|toISOString)$|^DateTime\.now\.(toMillis|toISO)$/, is: "clock" }],
};
