import { generateText, stepCountIs, tool, type LanguageModel } from "ai";
import { z } from "zod";
import type { Loyalty, ShopGateway } from "./ports.js";

export class TicketAgent {
  constructor(
    private readonly model: LanguageModel,
    private readonly gateway: ShopGateway,
    private readonly loyalty: Loyalty,
  ) {}

  async resolve(customerId: string, ticket: string): Promise<string> {
    const { text } = await generateText({
      model: this.model,
      instructions: "Resolve the customer's ticket, then sum up what you did for the support team.",
      prompt: ticket,
      tools: this.toolsFor(customerId),
      stopWhen: stepCountIs(8),
    });
    return text;
  }

  private toolsFor(customerId: string) {
    return {
      pointsBalance: tool({
        description: "Look up the customer's loyalty points",
        inputSchema: z.object({}),
        execute: async () => ({ points: await this.loyalty.balance(customerId) }),
      }),
      awardPoints: tool({
        description: "Add loyalty points that the customer is missing",
        inputSchema: z.object({ points: z.number().int().positive() }),
        execute: async ({ points }) => ({ balance: await this.loyalty.addPoints(customerId, points) }),
      }),
      issueGiftCard: tool({
        description: "Give the customer a gift card as an apology",
        inputSchema: z.object({ cents: z.number().int().max(5000), reason: z.string() }),
        execute: async ({ cents, reason }) => {
          const card = await this.gateway.issueGiftCard(customerId, cents, reason);
          return `Issued gift card ${card.code}`;
        },
      }),
    };
  }
}
