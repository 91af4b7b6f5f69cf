import { hexDigest } from "../core/crypto.ts";
import { isResponse } from "../core/kinds.ts";
import { canonicalText } from "../keys/canonical.ts";
import { checkFieldsMatch, select } from "./fields.ts";

type Fields = readonly string[] | undefined;

/**
 * A hash of the value, or of its `fields`. Anything but a Response is read before this returns.
 * Only a first read must match its fields: one that is gone at a later read is a change.
 */
export async function fingerprint(name: string, value: unknown, fields: Fields, isFirstRead: boolean): Promise<string> {
  const pick = (record: unknown, mustMatch = isFirstRead): unknown => {
    if (fields && mustMatch) checkFieldsMatch(name, record, fields);
    return select(record, fields);
  };
  // The body of a 404 describes the error, and not the record.
  const compared = isResponse(value)
    ? await responseParts(value, fields && ((json) => pick(json, isFirstRead && value.ok)))
    : pick(value);
  const text = canonicalText(compared, `The input "${name}"`, { lenient: true });
  return `sha256:${hexDigest(`["surefoot-fingerprint",1,${text}]`)}`;
}

async function responseParts(response: Response, pick: ((json: unknown) => unknown) | undefined): Promise<unknown> {
  const body = await response.clone().arrayBuffer();
  if (!pick) return [response.status, body];
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(body));
  } catch {
    return [response.status, body];
  }
  return [response.status, pick(json)];
}
