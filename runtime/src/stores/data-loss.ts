import { check } from "../core/arguments.ts";
import { StoreError } from "../core/errors.ts";

export interface DataLossOption {
  /** Lets guards and locks use a server that can lose an acknowledged write. An effect may then run twice. */
  acceptDataLoss?: boolean | undefined;
}

export function acceptsDataLoss({ acceptDataLoss = false }: DataLossOption): boolean {
  check(typeof acceptDataLoss === "boolean", "acceptDataLoss", "true or false", acceptDataLoss);
  return acceptDataLoss;
}

export function dataLossError(maker: "redisStore" | "postgresStore", finding: string, remedy: string): StoreError {
  return new StoreError(
    `${finding}, so it may lose the record of an effect, which would then run again. ${remedy}, or accept that ` +
      `risk with ${maker}(…, { acceptDataLoss: true }).`,
  );
}
