import type { Sdk } from "../types.ts";

const file = { resource: ["0.repo", "0.path"], distinctive: true } as const;
const issue = { resource: ["^"], filter: ["0.issue_number", "0.pull_number"] };

export const octokit: Sdk = {
  name: "Octokit",
  packages: ["octokit", "@octokit/*", "@actions/github"],
  clientNames: /^octokit$/i,
  takesNoKey: true,
  isEditedByPeople: true,
  dialect: "github",
  calls: [
    { ...file, match: /(^|\.)repos\.getContent$/, does: "read", data: "data" },
    {
      ...file,
      match: /(^|\.)repos\.createOrUpdateFileContents$/,
      does: "replace",
      payload: ["0.content"],
      precondition: ["0.sha"],
    },
    { match: /\.paginate$/, does: "read", data: null },
    { ...issue, match: /\.(issues|pulls)\.get$/, does: "read", data: "data" },
    { match: /\.(search\.\w+|(issues|pulls)\.list\w*)$/, does: "read", data: "data" },
    { ...issue, match: /\.pulls\.merge$/, does: "update", precondition: ["0.sha"] },
    { ...issue, match: /\.(issues|pulls)\.update$/, does: "update" },
    // Git's objects are named by their content, and nothing sees them until a ref does. The others are sets.
    {
      match: /\.git\.create(Blob|Tree|Commit)$|\.issues\.add(Labels|Assignees)$|\.reactions\.create\w+$/,
      does: "create",
      isRepeatable: true,
    },
    // A second one of that name is refused, or is the first.
    {
      match:
        /\.(git\.createRef|issues\.create(Label|Milestone)|repos\.(create(Fork|InOrg|ForAuthenticatedUser|UsingTemplate)|addCollaborator))$/,
      does: "create",
      isRepeatable: true,
    },
    { match: /\.(issues|pulls|repos|gists)\.create(\w*Comment|Review)$/, does: "create", consequence: "message" },
    // Not a pull request: GitHub refuses a second one from the same branch.
    { match: /\.issues\.create$/, does: "create", duplicatesHarm: true },
    { match: /\.(issues|pulls|repos|git|gists|reactions)\.(create|add)\w*$/, does: "create" },
  ],
};
