import type { Sdk } from "../types.ts";

export const nodeWaits: Sdk = {
  name: "Node.js",
  packages: ["timers", "readline", "child_process", "execa", "inquirer", "@inquirer/prompts", "@clack/prompts"],
  calls: [
    { match: /^setTimeout$/, does: "wait" },
    { match: /(^|\.)(question|prompt|confirm)$/, does: "person" },
    { match: /(^|\.)(exec|execFile|execa)$/, does: "work" },
  ],
};
