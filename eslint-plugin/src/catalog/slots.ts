/**
 * A place in a call: an argument's index, then members, as in `1.idempotencyKey`. `-1` is the last argument and `*`
 * is each one. A prefix names another call in the same chain: `where:0`, or `eq|match:*` for either name.
 */
export type Slot = string;

/** A place in a handler's parameters: an index, then members, with `?.` where the types make one optional, and `()` after a method. */
export type ParameterSlot = string;
