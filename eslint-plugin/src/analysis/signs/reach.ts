import { SDKS } from "../../catalog/all.ts";
import type { CallSpec, HandlerSpec, Sdk } from "../../catalog/types.ts";
import { spellingsOf } from "./last-names.ts";

/**
 * What some files could do between them, as bits to be joined with `|`. A client and its use may lie in different files,
 * so each SDK has two: one says that a client is in sight, and one that a method which acts is spelled.
 */
export type Reach = bigint;

const FILES = SDKS.find(({ packages }) => packages.includes("fs"));
/** A sign that needs no second, the reading of files, and then each SDK. */
const [CERTAIN, FILE_READ, FIRST_SDK] = [1n, 2n, 2];
const WIDTH = BigInt(FIRST_SDK + SDKS.length);
const bitOf = (sdk: Sdk): bigint => 1n << BigInt(FIRST_SDK + SDKS.indexOf(sdk));
const FILE_WRITE = FILES ? bitOf(FILES) : 0n;
const ON_FILES = FILE_READ | FILE_WRITE;

const spelled = (bits: bigint): Reach => bits << WIDTH;
const possible = (reach: Reach): bigint => reach & (reach >> WIDTH);

export const NOTHING: Reach = 0n;
export const ANYTHING: Reach = CERTAIN | spelled(CERTAIN);

/** Whether it could write to anything but a file, or run a job. */
export const mayAct = (reach: Reach): boolean => (possible(reach) | ON_FILES) !== ON_FILES;
export const mayReadFiles = (reach: Reach): boolean => (possible(reach) & FILE_READ) !== 0n;
export const mayWriteFiles = (reach: Reach): boolean => (possible(reach) & FILE_WRITE) !== 0n;

export const isWriting = ({ does }: CallSpec): boolean => !/^(read|model|person|wait|work)$/.test(does);

const namesOf = (pattern: RegExp): (string | undefined)[] => spellingsOf(pattern).map(({ name }) => name);

function namesOfHandler({ kind, call, subclass, parameterType }: HandlerSpec): (string | undefined)[] {
  const pattern = call ?? subclass?.of ?? parameterType;
  return kind === "tool" || !pattern ? [] : namesOf(pattern);
}

/** Undefined stands for a way to act that spells no name. */
const namesThatAct = ({ calls = [], handlers = [] }: Sdk): (string | undefined)[] => [
  // The packages that write atomically are certain signs, and a request has its method.
  ...calls.flatMap((spec) => (isWriting(spec) && !spec.atomic && !spec.http?.method ? namesOf(spec.match) : [])),
  ...handlers.flatMap(namesOfHandler),
];

const USES = [
  ...SDKS.map((sdk) => ({ bit: bitOf(sdk), names: namesThatAct(sdk) })),
  { bit: FILE_READ, names: (FILES?.calls ?? []).flatMap(({ does, match }) => (does === "read" ? namesOf(match) : [])) },
].filter(({ names }) => names.length > 0);

const joined = (all: readonly { readonly bit: bigint }[]): bigint => all.reduce((bits, { bit }) => bits | bit, 0n);
const NEEDS_NO_NAME = joined(USES.filter(({ names }) => names.includes(undefined)));
const NAMED = USES.filter(({ bit }) => (bit & NEEDS_NO_NAME) === 0n).map(({ bit, names }) => ({
  bit,
  pattern: new RegExp(`^(?:${[...new Set(names)].join("|")})$`),
}));

/** Matches each word that `reachOfMethod` has something to say about. */
export const ANY_METHOD = new RegExp(`^(?:${NAMED.map(({ pattern }) => pattern.source.slice(1, -1)).join("|")})$`);

export const reachOfMethod = (word: string): Reach =>
  spelled(joined(NAMED.filter(({ pattern }) => pattern.test(word))));

export const canAct = ({ calls = [], handlers = [] }: Sdk): boolean =>
  calls.some(isWriting) || handlers.some(({ kind }) => kind !== "tool");

export function reachOfClients(sdks: readonly Sdk[]): Reach {
  const bits = joined(sdks.filter(canAct).map((sdk) => ({ bit: sdk === FILES ? ON_FILES : bitOf(sdk) })));
  return bits | spelled(bits & NEEDS_NO_NAME);
}

/** The reach of a text that spells an HTTP method which writes. */
export const OF_HTTP_METHOD: Reach = spelled(
  joined(SDKS.flatMap((sdk) => (sdk.calls?.some(({ http }) => http?.method) ? { bit: bitOf(sdk) } : []))),
);
