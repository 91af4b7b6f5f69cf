import { isResponse } from "../core/kinds.ts";
import { canonicalText } from "../keys/canonical.ts";
import { hexDigest } from "../core/crypto.ts";

/** A hash of the value, or of its `fields`. Anything but a Response is read before this returns. */
export async function fingerprint(
  name: string,
  value: unknown,
  fields: readonly string[] | undefined,
): Promise<string> {
  const compared = isResponse(value) ? await responseParts(value, fields) : select(value, fields);
  const text = canonicalText(compared, `The input "${name}"`, { lenient: true });
  return `sha256:${hexDigest(`["surefoot-fingerprint",1,${text}]`)}`;
}

async function responseParts(response: Response, fields: readonly string[] | undefined): Promise<unknown> {
  const body = await response.clone().arrayBuffer();
  if (!fields) return [response.status, body];
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(body));
  } catch {
    return [response.status, body];
  }
  return [response.status, select(json, fields)];
}

function select(value: unknown, fields: readonly string[] | undefined): unknown {
  if (!fields || value === null || value === undefined) return value;
  return Object.fromEntries(fields.map((field) => [field, follow(value, field.split("."))]));
}

/** How many steps could be taken, and what lies there. */
function follow(start: unknown, steps: string[]): [number, unknown] {
  let value = start;
  for (const [taken, step] of steps.entries()) {
    if (value === null || value === undefined) return [taken, value];
    const next = (value as Record<string, unknown>)[step];
    // A method's answer could depend on any part of its owner.
    if (typeof next === "function") return [taken, value];
    value = next;
  }
  return [steps.length, value];
}
