import type { Sdk } from "../types.ts";

export const jira: Sdk = {
  name: "Jira",
  packages: ["jira.js", "jira-client"],
  takesNoKey: true,
  calls: [
    { match: /\.createIssues$/, does: "create", duplicatesHarm: true, failsIn: ["errors"] },
    { match: /\.(createIssue|addNewIssue|addWorklog)$/, does: "create", duplicatesHarm: true },
    { match: /\.addComment$/, does: "create", consequence: "message" },
    { match: /\.(editIssue|updateIssue|doTransition|transitionIssue)$/, does: "update" },
  ],
};
