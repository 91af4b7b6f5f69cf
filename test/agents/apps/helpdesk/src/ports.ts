export interface GiftCard {
  code: string;
  cents: number;
}

export interface ShopGateway {
  sendText(customerId: string, body: string): Promise<void>;
  issueGiftCard(customerId: string, cents: number, note: string): Promise<GiftCard>;
}

export interface Loyalty {
  balance(customerId: string): Promise<number>;
  addPoints(customerId: string, points: number): Promise<number>;
}
