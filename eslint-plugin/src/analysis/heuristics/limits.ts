// What people call the numbers that they compare.

/** A count of the program's own troubles, where one too many does no harm: `attempts`, `failCount`, but not `seats`. */
export const TROUBLE_COUNT = /attempt|retr(y|ies)|fail|error|strike|bounce|iteration|depth/i;

/** A number that only names a state, and is no quantity: `version`, `stepIndex`, but not `balance`. */
export const SEQUENCE = /version|revision|generation|seq|cursor|offset|phase|step|index|position/i;

/** What a test of the time names: `Date`, `now`, `getTime`, but not `known`. */
export const CLOCK = /^(Date|getTime|now)$/;

/** A quantity that is worth money: `balance`, `priceCents`, but not `views`. */
export const WORTH = /balance|credit|amount|cents|stock|points/i;

/** An amount that can still be spent: `credits`, `unusedCredits`, but not `creditsUsed`. */
export const WHAT_IS_LEFT =
  /^(?!.*((?<!un)used|spent|saved|consumed)\b).*(balance|credit|funds|available|left|remaining)/is;

/** A part of a query that counts or adds up: `count`, `countDistinct`, `sum`, but not `account`. */
export const TALLIES = /^(count(All|Distinct)?|sum)$/;

/** A method by which a number of a library is added to or taken from: `plus`, `sub`, but not `times`. */
export const ADDS_OR_TAKES = /^(plus|minus|add|sub)$/;

/** What a value names that the store works out from the old: `increment`, `raw`, but not `set`. */
export const WORKS_FROM_OLD = /^(increment|decrement|raw|literal)$/;

/** The words of a query that asks for several rows: `limit 20`, `take 5`, but not `limit 1`. */
export const TAKES_SEVERAL = /\b(limit|take) ([2-9]|\d\d)/i;

/** What runs out, so that one too many wrongs somebody: `capacity`, `seats`, `budget`, but not `maxMessages`. */
export const SCARCE =
  /capacit|seat|slot|spot|stock|inventor|availab|remaining|budget|balance|credit|amount|total|spen[dt]|cost|book|reserv|attend|regist|enrol|licen[cs]e|coupon|voucher|redemption/i;

/** What a model's call has cost: `usage`, `promptTokens`, `costUsd`, but not `token`. */
export const MODEL_USAGE = /^usage$|tokens$|^cost/i;
