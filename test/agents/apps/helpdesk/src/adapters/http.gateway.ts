import type { AxiosInstance } from "axios";
import type { GiftCard, ShopGateway } from "../ports.js";

export class HttpGateway implements ShopGateway {
  constructor(private readonly http: AxiosInstance) {}

  async sendText(customerId: string, body: string): Promise<void> {
    await this.http.post("/sms", { customerId, body });
  }

  async issueGiftCard(customerId: string, cents: number, note: string): Promise<GiftCard> {
    const { data } = await this.http.post<GiftCard>("/gift-cards", { customerId, cents, note });
    return data;
  }
}
