#!/usr/bin/env node
import os from "node:os";
import path from "node:path";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { BillingService } from "./src/billing-service.js";
import { Mailer } from "./src/mailer.js";
import { Storage } from "./src/storage.js";
import { TOOLS } from "./src/tool-definitions.js";

class BooksServer {
  constructor() {
    this.storage = new Storage(process.env.BOOKS_DIR || path.join(os.homedir(), ".freelance-books"));
    this.mailer = new Mailer(process.env.RESEND_API_KEY, process.env.MAIL_FROM);
    this.billing = new BillingService(process.env.STRIPE_SECRET_KEY, this.storage, this.mailer);
    this.server = new Server({ name: "freelance-books", version: "0.3.1" }, { capabilities: { tools: {} } });
    this.setupHandlers();
  }

  setupHandlers() {
    this.server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: TOOLS }));

    this.server.setRequestHandler(CallToolRequestSchema, async (request) => {
      const { name, arguments: args = {} } = request.params;
      try {
        switch (name) {
          case "get_statement": {
            const statement = await this.billing.statement(args.client);
            return { content: [{ type: "text", text: JSON.stringify(statement) }] };
          }
          case "charge_client": {
            const payment = await this.billing.charge(args.client, args.cents, args.description);
            return { content: [{ type: "text", text: `Charged ${args.client}. Payment ID: ${payment.id}` }] };
          }
          case "add_invoice_items": {
            await this.billing.addItems(args.client, args.items);
            return { content: [{ type: "text", text: "Items added successfully!" }] };
          }
          case "send_reminder": {
            const client = await this.storage.getClient(args.client);
            await this.mailer.send(client.email, "Payment reminder", args.message);
            return { content: [{ type: "text", text: `Reminder sent to ${client.email}` }] };
          }
          default:
            throw new Error(`Unknown tool: ${name}`);
        }
      } catch (error) {
        return { content: [{ type: "text", text: `Error: ${error.message}` }], isError: true };
      }
    });
  }

  async run() {
    await this.server.connect(new StdioServerTransport());
    console.error("freelance-books is running on stdio");
  }
}

new BooksServer().run().catch((error) => {
  console.error(error);
  process.exit(1);
});
