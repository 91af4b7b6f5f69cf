import { readFile } from "node:fs/promises";
import path from "node:path";
import { check, checkLimit, checkOptionNames, checkText } from "../core/arguments.ts";
import { kindOf } from "../core/kinds.ts";
import { hasCode, makeFolder, toPath } from "../files/durable.ts";
import { inCallOrder } from "../files/in-call-order.ts";
import { replaceFile } from "../files/write-file-atomic.ts";
import { seal, unseal, type Handoff } from "./envelope.ts";
import { HandoffCorruptError, HandoffInvalidError, HandoffMissingError, HandoffTooOldError } from "./errors.ts";

/** The part of Standard Schema that we use. Schemas of zod, valibot and arktype fit it. */
export interface Schema<T> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Validation | Promise<Validation>;
    readonly types?: { readonly output: T } | undefined;
  };
}

interface Validation {
  readonly value?: unknown;
  readonly issues?: readonly Issue[] | undefined;
}

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export interface ReadHandoffOptions<T> {
  schema?: Schema<T> | undefined;
  maxAgeMs?: number | undefined;
}

/** Replaces the file with `value` as JSON in a checksummed envelope. Missing folders are made. */
export async function writeHandoff(
  file: string | URL,
  value: unknown,
  options: { /** Default: the name of the running script. */ producer?: string | undefined } = {},
): Promise<Omit<Handoff, "value">> {
  const target = toPath("The file", file);
  checkOptionNames("The third argument of writeHandoff", options, ["producer"]);
  const { producer = path.basename(process.argv[1] || "node") } = options;
  checkText("producer", producer);
  const json: string | undefined = JSON.stringify(value, refuseLoss);
  check(json !== undefined, "The value of a handoff", "JSON", value);

  return inCallOrder(target, async () => {
    await makeFolder(path.dirname(target));
    const header = { sequence: (await lastSequence(target)) + 1, producer, writtenAt: new Date().toISOString() };
    await replaceFile(target, seal(header, json));
    return header;
  });
}

/** Checks the envelope, the age and the schema. Each way to fail has its own error, and none gives a default. */
export async function readHandoff<T = unknown>(
  file: string | URL,
  checks: ReadHandoffOptions<T> | Schema<T> = {},
): Promise<Handoff<T>> {
  const target = toPath("The file", file);
  const options = (isSchema(checks) ? { schema: checks } : checks) as ReadHandoffOptions<T>;
  checkOptionNames("The second argument of readHandoff", options, ["schema", "maxAgeMs"]);
  const { schema, maxAgeMs } = options;
  if (schema !== undefined)
    check(isSchema(schema), "schema", "a Standard Schema, such as one of zod or valibot", schema);
  if (maxAgeMs !== undefined) checkLimit("maxAgeMs", maxAgeMs);

  const bytes = await readFile(target).catch((error: unknown) => {
    throw hasCode(error, "ENOENT") ? new HandoffMissingError(target) : error;
  });
  const handoff = unseal(target, bytes);
  const ageMs = Date.now() - Date.parse(handoff.writtenAt);
  if (maxAgeMs !== undefined && ageMs > maxAgeMs) throw new HandoffTooOldError(target, ageMs, maxAgeMs);
  if (!schema) return handoff as Handoff<T>;
  const { value, issues } = await schema["~standard"].validate(handoff.value);
  if (issues) throw new HandoffInvalidError(target, issues.map(describeIssue));
  return { ...handoff, value: value as T };
}

/** Writing again is the cure for a corrupt file, so that starts the count anew. */
async function lastSequence(file: string): Promise<number> {
  try {
    return (await readHandoff(file)).sequence;
  } catch (error) {
    if (error instanceof HandoffMissingError || error instanceof HandoffCorruptError) return 0;
    throw error;
  }
}

/** JSON would turn these into {} or null without a word. */
function refuseLoss(name: string, value: unknown): unknown {
  const kind = kindOf(value);
  const lost =
    ["Map", "Set", "Promise", "BigInt"].includes(kind) || (kind === "Number" && !Number.isFinite(Number(value)));
  if (!lost) return value;
  const what = kind === "Number" ? String(value) : `a ${kind}`;
  throw new TypeError(`A handoff is JSON, which cannot hold ${what}${name && ` (at "${name}")`}. Convert it first.`);
}

function isSchema(value: unknown): boolean {
  return typeof (value as Partial<Schema<unknown>> | null | undefined)?.["~standard"]?.validate === "function";
}

function describeIssue({ message, path: steps = [] }: Issue): { path: string; message: string } {
  return { path: steps.map((step) => String(typeof step === "object" ? step.key : step)).join("."), message };
}
