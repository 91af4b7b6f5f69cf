import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

const key: KeySlot = {
  at: ["0.idempotencyKey"],
  ignoredAt: ["0.idempotency_key", "1.idempotencyKey"],
  maxLength: 45,
  comparesBody: true,
};
// Their limits vary, and older versions take an id before the request.
const other: KeySlot = { at: ["0.idempotencyKey", "1.idempotencyKey"], wanted: "never", comparesBody: true };
const wanted: KeySlot = { ...other, wanted: undefined };

export const square: Sdk = {
  name: "Square",
  packages: ["square"],
  clientNames: /^square$/i,
  retriesItself: true,
  calls: [
    { match: /\.(payments\.create|createPayment|refundPayment)$/, does: "create", consequence: "money", key },
    { match: /\.(orders\.pay|payOrder)$/, does: "create", consequence: "money", key: other },
    { match: /\.subscriptions\.create$/, does: "create", consequence: "money", key: wanted },
    { match: /\.(orders|bookings|invoices)\.create$/, does: "create", duplicatesHarm: true, key: wanted },
    { match: /\.customers\.create$/, does: "create", key: wanted },
    { match: /\.(create|upsert|batchUpsert|batchCreate|publish)\w*$/, does: "create", key: other },
  ],
};
