import type { CallSpec, HandlerSpec, WriteAction } from "../catalog/types.ts";
import type { Hazard, Vocabulary } from "../catalog/vocabulary.ts";
import type { ConfigPlace } from "./config-error.ts";
import { isRecord } from "./json.ts";

// Turns the settings that name the user's own code into catalog entries.

export const VOCABULARY_SETTINGS = ["tools", "effects", "reads", "guards", "keyHeaders"] as const;

type Fail = (cause: string, place: ConfigPlace) => never;
type Entry = Readonly<Partial<Record<string, string>>> & { readonly call: string };

interface Field {
  readonly pattern: RegExp;
  readonly expected: string;
}

const NAME = String.raw`[\p{ID_Continue}$#*]+`;
const CALL: Field = {
  pattern: new RegExp(`^${NAME}(\\.${NAME})*$`, "u"),
  expected: 'a name such as "billing.charge" or "crm.create*"',
};
const SLOT: Field = {
  pattern: /^\d+(\.[\p{ID_Continue}$-]+)*$/u,
  expected: 'an argument\'s index, then members, such as "1.idempotencyKey"',
};
const RESOURCE: Field = { pattern: /\S/, expected: 'a name such as "orders"' };
const oneOf = (...words: string[]): Field => ({
  pattern: new RegExp(`^(${words.join("|")})$`),
  expected: `one of ${words.map((word) => `"${word}"`).join(", ")}`,
});

const FIELDS = {
  tools: { call: CALL, handler: SLOT },
  effects: { call: CALL, kind: oneOf("create", "update", "delete", "send"), resource: RESOURCE, key: SLOT },
  reads: { call: CALL, resource: RESOURCE },
  guards: { call: CALL, against: oneOf("repeats", "races") },
} as const;

/** Undefined when the settings name nothing. */
export function vocabularyOf(settings: Record<string, unknown>, fail: Fail): Vocabulary | undefined {
  if (VOCABULARY_SETTINGS.every((name) => settings[name] === undefined)) return undefined;
  const entries = (name: keyof typeof FIELDS): Entry[] => entriesOf(name, settings[name] ?? [], fail);
  return {
    name: "surefoot.config.json",
    packages: [],
    calls: [...entries("reads").map(readSpec), ...entries("effects").map(effectSpec)],
    handlers: entries("tools").map(toolSpec),
    guards: entries("guards").map(({ call, against }) => ({
      match: patternOf(call),
      against: against ? [against as Hazard] : ["repeats", "races"],
    })),
    keyHeaders: keyHeadersOf(settings.keyHeaders ?? {}, fail),
  };
}

function entriesOf(setting: keyof typeof FIELDS, list: unknown, fail: Fail): Entry[] {
  if (!Array.isArray(list))
    fail(`"${setting}" must be a list of names, or of objects such as { "call": "name" }.`, { keys: [setting] });
  const fields = new Map<string, Field>(Object.entries(FIELDS[setting]));
  return list.map((item: unknown, at) => {
    const [entry, place] = [isRecord(item) ? item : { call: item }, `${setting}[${at}]`];
    for (const [name, value] of Object.entries({ call: undefined, ...entry })) {
      const [field, keys] = [fields.get(name), [setting, at, name]];
      if (!field)
        fail(`Unknown field "${name}" in ${place}. The fields are: ${[...fields.keys()].join(", ")}.`, {
          keys,
          isName: true,
        });
      if (typeof value !== "string" || !field.pattern.test(value))
        fail(`"${name}" in ${place} is ${JSON.stringify(value) ?? "missing"}. It must be ${field.expected}.`, { keys });
    }
    return entry as Entry;
  });
}

function patternOf(name: string): RegExp {
  return new RegExp(`(^|\\.)${name.replace(/[.$]/g, "\\$&").replace(/\*+/g, "[^.]*")}$`);
}

/** Without a `resource`, calls on one object, as in `orders.get` and `orders.save`, concern one resource. */
const placeOf = ({ call, resource }: Entry): Pick<CallSpec, "match" | "resource" | "resourceName"> => ({
  match: patternOf(call),
  resource: ["^"],
  resourceName: resource,
});

const readSpec = (entry: Entry): CallSpec => ({ ...placeOf(entry), does: "read", filter: ["*"] });

function effectSpec(entry: Entry): CallSpec {
  const does = (entry.kind ?? "create") as WriteAction;
  return { ...placeOf(entry), does, ...(entry.key ? { key: { at: [entry.key] } } : {}) };
}

const toolSpec = ({ call, handler }: Entry): HandlerSpec => ({ kind: "tool", call: patternOf(call), at: handler });

function keyHeadersOf(setting: unknown, fail: Fail): Map<string, string> {
  const example = '{ "api.example.com": "Idempotency-Key" }';
  if (!isRecord(setting)) fail(`"keyHeaders" must be an object such as ${example}.`, { keys: ["keyHeaders"] });
  return new Map(
    Object.entries(setting).map(([host, header]) => {
      if (!/^[\w.-]+(:\d+)?$/.test(host) || typeof header !== "string" || !/^[\w-]+$/.test(header))
        fail(`The entry for "${host}" in "keyHeaders" must give a host's name and a header's, as in ${example}.`, {
          keys: ["keyHeaders", host],
          isName: true,
        });
      return [host.toLowerCase(), header];
    }),
  );
}
