const client = { type: "string", description: "The client's short name" };

export const TOOLS = [
  {
    name: "get_statement",
    description: "Show what a client has paid so far",
    inputSchema: { type: "object", properties: { client }, required: ["client"] },
  },
  {
    name: "charge_client",
    description: "Charge a client's saved card and email them a receipt",
    inputSchema: {
      type: "object",
      properties: {
        client,
        cents: { type: "integer" },
        description: { type: "string", description: "A few words about the work" },
      },
      required: ["client", "cents", "description"],
    },
  },
  {
    name: "add_invoice_items",
    description: "Add lines to a client's next invoice",
    inputSchema: {
      type: "object",
      properties: {
        client,
        items: {
          type: "array",
          items: {
            type: "object",
            properties: { label: { type: "string" }, cents: { type: "integer" } },
            required: ["label", "cents"],
          },
        },
      },
      required: ["client", "items"],
    },
  },
  {
    name: "send_reminder",
    description: "Email a client a payment reminder",
    inputSchema: {
      type: "object",
      properties: { client, message: { type: "string", description: "The text of the email" } },
      required: ["client", "message"],
    },
  },
];
