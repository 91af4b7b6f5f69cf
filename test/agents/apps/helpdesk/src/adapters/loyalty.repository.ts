import type { Redis } from "ioredis";
import type { Loyalty } from "../ports.js";

export class LoyaltyRepository implements Loyalty {
  private readonly key: string;

  constructor(
    private readonly redis: Redis,
    shop: string,
  ) {
    this.key = `${shop}:points`;
  }

  async balance(customerId: string): Promise<number> {
    return Number(await this.redis.hget(this.key, customerId));
  }

  addPoints(customerId: string, points: number): Promise<number> {
    return this.redis.hincrby(this.key, customerId, points);
  }
}
