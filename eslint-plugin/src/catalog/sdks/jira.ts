import type { Sdk } from "../types.ts";

export const jira: Sdk = {
  name: "Jira",
  packages: ["jira.js", "jira-client"],
  takesNoKey: true,
  calls: [{ match: /\.(createIssues?|addNewIssue|addComment|addWorklog)$/, does: "create" },
{ match: /\.(editIssue|updateIssue|doTransition|transitionIssue)$/, does: "update" }],
};
