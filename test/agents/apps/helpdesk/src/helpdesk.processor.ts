import type { WebClient } from "@slack/web-api";
import { UnrecoverableError, type Job } from "bullmq";
import type { Loyalty, ShopGateway } from "./ports.js";
import type { TicketAgent } from "./ticket.agent.js";

interface TicketOpened {
  customerId: string;
  text: string;
}

interface OrderDelivered {
  customerId: string;
  totalCents: number;
}

interface BackInStock {
  product: string;
  waitlist: string[];
}

interface GiftCardsOrdered {
  customerId: string;
  amounts: number[];
}

export class HelpdeskProcessor {
  constructor(
    private readonly gateway: ShopGateway,
    private readonly loyalty: Loyalty,
    private readonly slack: WebClient,
    private readonly agent: TicketAgent,
  ) {}

  async process(job: Job): Promise<unknown> {
    switch (job.name) {
      case "ticket.opened":
        return this.onTicketOpened(job.data);
      case "order.delivered":
        return this.onOrderDelivered(job.data);
      case "product.back-in-stock":
        return this.onBackInStock(job.data);
      case "gift-cards.ordered":
        return this.onGiftCardsOrdered(job.data);
      default:
        throw new UnrecoverableError(`Unknown job ${job.name}`);
    }
  }

  private async onTicketOpened({ customerId, text }: TicketOpened): Promise<string> {
    const summary = await this.agent.resolve(customerId, text);
    await this.slack.chat.postMessage({ channel: "#helpdesk", text: `Ticket from ${customerId}: ${summary}` });
    return summary;
  }

  private async onOrderDelivered({ customerId, totalCents }: OrderDelivered): Promise<void> {
    const balance = await this.loyalty.addPoints(customerId, Math.floor(totalCents / 100));
    await this.gateway.sendText(customerId, `Your order has arrived. You now have ${balance} points.`);
  }

  private async onBackInStock({ product, waitlist }: BackInStock): Promise<void> {
    for (const customerId of waitlist) {
      await this.gateway.sendText(customerId, `${product} is back in stock!`);
    }
  }

  private async onGiftCardsOrdered({ customerId, amounts }: GiftCardsOrdered): Promise<string[]> {
    const cards = await Promise.all(amounts.map((cents) => this.gateway.issueGiftCard(customerId, cents, "Purchase")));
    const codes = cards.map((card) => card.code);
    await this.gateway.sendText(customerId, `Your gift cards: ${codes.join(", ")}`);
    return codes;
  }
}
