import type { Sdk } from "../types.ts";

export const jira: Sdk = {
  name: "Jira",
  packages: ["jira.js", "jira-client"],
  takesNoKey: true,
  calls: [{ match: /\.(createIssue|addNewIssue|addComment|addWorklog)$/, does: "create" }],
};
