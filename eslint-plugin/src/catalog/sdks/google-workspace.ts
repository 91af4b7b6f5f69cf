import type { Sdk } from "../types.ts";

const document = { resource: ["0.documentId"], distinctive: true } as const;
const body = ["0.requestBody", "0.resource"];

export const googleWorkspace: Sdk = {
  name: "Google Workspace",
  packages: ["googleapis", "@googleapis/*"],
  clientNames: /^(gmail|drive|sheets|calendar)$/,
  isEditedByPeople: true,
  calls: [
    // A repeat of these is refused, or merges with the first.
    {
      match: /(^|\.)users\.drafts\.send$/,
      does: "send",
      consequence: "message",
      distinctive: true,
      payload: body,
      isRepeatable: true,
    },
    { match: /\.(labels|permissions)\.create$/, does: "create", payload: body, isRepeatable: true },
    { match: /(^|\.)users\.messages\.send$/, does: "send", consequence: "message", distinctive: true, payload: body },
    { ...document, match: /(^|\.)documents\.get$/, does: "read", data: "data" },
    { match: /\.(events|values)\.(get|batchGet|list)$/, does: "read", resource: ["^"], data: "data" },
    // Its requests address text by offset, so they are right only for the revision that was read.
    {
      ...document,
      match: /(^|\.)documents\.batchUpdate$/,
      does: "replace",
      payload: body,
      precondition: ["0.requestBody.writeControl"],
    },
    { match: /\.events\.(insert|quickAdd)$/, does: "create", duplicatesHarm: true, payload: body },
    {
      match: /\.(comments|replies|spaces\.messages)\.(insert|create)$/,
      does: "create",
      consequence: "message",
      payload: body,
    },
    { match: /\.files\.(insert|create|copy)$/, does: "create", consequence: "file", payload: body },
    {
      match: /\.(drafts|spreadsheets|values|documents|tasks)\.(insert|create|copy|append)$/,
      does: "create",
      payload: body,
    },
    {
      match:
        /\.(events|files|comments|messages|drafts|spreadsheets|values)\.(update|patch|modify|batchUpdate|clear|trash|delete)$/,
      does: "update",
      payload: body,
    },
  ],
};
