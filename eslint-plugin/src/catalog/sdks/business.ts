import { OTHER_WRITES, commitment, message } from "../shapes.ts";
import type { Sdk } from "../types.ts";

const graphPost = /\.api(\.\w+)*\.(post|create)$/;
// One record that is refused throws. In a list, each has its own result.
const several = { failsIn: ["success", "errors"], resolvesIf: { at: ["0", "1"], is: /^\[|\.map\(/ } };
const shopifyCall = { match: /\.request$/, failsIn: ["errors", "userErrors"], hidesRefusal: true } as const;
const composioCall = {
  match: /\.tools\.execute$|\.executeAction$/,
  failsIn: ["successful", "error"],
  hidesRefusal: true,
} as const;
// The caller may choose the new record's id, and a second one with that id is refused.
const inLinear = { does: "create", key: { at: ["0.id"], put: null, namesWork: true, wanted: "strict" } } as const;

/** Trackers, CRMs, shops and other systems of record. */
export const BUSINESS: readonly Sdk[] = [
  {
    name: "Jira",
    packages: ["jira.js", "jira-client"],
    takesNoKey: true,
    calls: [
      { match: /\.createIssues$/, does: "create", duplicatesHarm: true, failsIn: ["errors"] },
      { match: /\.(createIssue|addNewIssue|addWorklog)$/, does: "create", duplicatesHarm: true },
      { match: /\.addComment$/, does: "create", consequence: "message" },
      { match: /\.(editIssue|updateIssue|doTransition|transitionIssue)$/, does: "update" },
    ],
  },
  {
    name: "Linear",
    packages: ["@linear/sdk"],
    // Such as `payload.issue`, which asks the server.
    hasLazyResults: true,
    calls: [
      { ...inLinear, match: /LinearClient\.create(Issue|Project)$/, duplicatesHarm: true },
      { ...inLinear, match: /LinearClient\.create(Comment|ProjectUpdate)$/, consequence: "message" },
      { ...inLinear, match: /LinearClient\.createDocument$/ },
      { match: /LinearClient\.update(Issue|Comment|Project|Document)$/, does: "update", payload: ["1"] },
    ],
  },
  {
    name: "Notion",
    packages: ["@notionhq/client"],
    takesNoKey: true,
    calls: [
      { match: /\.comments\.create$/, does: "create", consequence: "message" },
      { match: /\.((pages|databases|dataSources)\.create|children\.append)$/, does: "create" },
      { match: /\.(pages|blocks|comments|databases|dataSources)\.update(Markdown)?$/, does: "update" },
      { match: /\.(blocks|comments)\.delete$/, does: "delete", payload: [] },
    ],
  },
  {
    name: "Microsoft Graph",
    packages: ["@microsoft/microsoft-graph-client"],
    clientNames: /^(ms)?graphClient$/i,
    retriesItself: true,
    calls: [
      {
        ...message,
        match: graphPost,
        when: ["api:0", /\/(sendMail|reply(All)?|forward|replies|(chats|channels)\/.+\/messages)$/],
      },
      { ...message, match: graphPost, when: ["api:0", /\/send$/], isRepeatable: true },
      { ...commitment, match: graphPost, when: ["api:0", /\/events$/], key: { at: ["0.transactionId"], put: null } },
      { match: graphPost, when: ["api:0", /\/(find|get|check)[A-Z]\w+$|\/(query|\$batch)$/], does: "work" },
      { match: graphPost, does: "create" },
      { match: /\.api(\.\w+)*\.(put|patch|update)$/, does: "update" },
      { match: /\.api(\.\w+)*\.del(ete)?$/, does: "delete", payload: [] },
      { match: /\.api(\.\w+)*\.get$/, does: "read", resource: ["api:0"] },
    ],
  },
  {
    name: "GitLab",
    packages: ["@gitbeaker/*"],
    takesNoKey: true,
    calls: [
      { ...commitment, match: /(^|\.)Issues\.create$/ },
      { ...message, match: /(Notes|Discussions)\.(create|addNote)$/ },
      // A second one of that name is refused.
      { match: /(Branches|Tags|Labels|RepositoryFiles)\.create$/, does: "create", isRepeatable: true },
      { match: /MergeRequests\.(merge|accept)$/, does: "update" },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "HubSpot",
    packages: ["@hubspot/api-client"],
    calls: [
      { ...commitment, match: /\.(deals|tickets|quotes|meetings|tasks)\.(basic|batch)Api\.create$/ },
      // A second contact with one address is refused, and an association is a member of a set.
      { match: /\.(contacts|associations(\.v4)?)\.(basic|batch)Api\.create$/, does: "create", isRepeatable: true },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "Salesforce",
    packages: ["jsforce", "@jsforce/jsforce-node"],
    calls: [
      {
        ...commitment,
        match: /\.sobject\.(create|insert)$/,
        when: ["sobject:0", /^(Case|Opportunity|Order|Lead|Event|Task)$/],
        ...several,
      },
      { match: /\.(create|insert)$/, does: "create", ...several },
      { match: /\.(update|upsert)$/, does: "update", ...several },
      { match: /\.(destroy|del(ete)?)$/, does: "delete", payload: [], ...several },
    ],
  },
  {
    name: "Shopify",
    packages: ["@shopify/admin-api-client"],
    calls: [
      {
        ...shopifyCall,
        when: ["0", /\bmutation\b.*\b(refundCreate|giftCardCreate)\b/s],
        does: "create",
        consequence: "money",
      },
      { ...shopifyCall, ...commitment, when: ["0", /\bmutation\b.*\b(order|draftOrder|fulfillment|return)Create\b/s] },
      { ...shopifyCall, when: ["0", /\bmutation\b/], does: "update" },
    ],
  },
  {
    name: "Intercom",
    packages: ["intercom-client"],
    retriesItself: true,
    calls: [
      { ...message, match: /\.((messages|conversations)\.create|(conversations|tickets)\.reply)$/ },
      { ...commitment, match: /\.tickets\.create$/ },
      ...OTHER_WRITES,
    ],
  },
  { name: "Airtable", packages: ["airtable"], takesNoKey: true, calls: OTHER_WRITES },
  {
    name: "Clerk",
    packages: ["@clerk/*"],
    calls: [
      // A second user or invitation for one address is refused.
      { ...message, match: /\.create(Organization)?Invitation$/, isRepeatable: true },
      { match: /\.create(User|OrganizationMembership|SignInToken)$/, does: "create", isRepeatable: true },
      { match: /\.createOrganization$/, does: "create" },
      { match: /\.(users|organizations|invitations|sessions)\.(update|ban|unban|lock|revoke)\w+$/, does: "update" },
      { match: /\.(users|organizations)\.delete\w+$/, does: "delete", payload: [] },
    ],
  },
  {
    name: "Composio",
    packages: ["@composio/*", "composio-core"],
    clientNames: /^composio$/i,
    toolSets: /\.(tools\.get|create\.tools|getTools)$/,
    // An action's name says what it does.
    calls: [
      { ...composioCall, ...message, when: ["0", /^[A-Z]+_(SENDS?|REPLY|FORWARD)_/] },
      { ...composioCall, ...commitment, when: ["0", /_CREATE_(AN?_)?(\w+_)?(ISSUE|TICKET|EVENT|ORDER|INVOICE|DEAL)$/] },
      { ...composioCall, when: ["0", /^[A-Z]+_(CREATE|ADD|INSERT)_/], does: "create" },
      { ...composioCall, when: ["0", /^[A-Z]+_(UPDATE|DELETE|REMOVE)_/], does: "update" },
      { ...composioCall, does: "work" },
    ],
  },
];
