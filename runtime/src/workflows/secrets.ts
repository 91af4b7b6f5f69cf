// A call's input is stored while a step is in doubt. A credential in it is not: the retry brings it again.
import { isObject } from "../core/arguments.ts";
import { isPlainObject } from "../core/kinds.ts";

const SECRET_NAME = /secret|passw|token|api_?key|private_?key|credential|authorization|card_?number|cv[vc]|mnemonic/i;

const isRecord = (value: unknown): value is object => isObject(value) && isPlainObject(value);

const entriesOf = (input: object, areSecret: boolean): [string, unknown][] =>
  Object.entries(input).filter(([name]) => SECRET_NAME.test(name) === areSecret);

export const withoutSecrets = (input: unknown): unknown =>
  isRecord(input) ? Object.fromEntries(entriesOf(input, false)) : input;

export const withSecretsOf = (retry: unknown, stored: unknown): unknown =>
  isRecord(retry) && isRecord(stored) ? { ...stored, ...Object.fromEntries(entriesOf(retry, true)) } : stored;
