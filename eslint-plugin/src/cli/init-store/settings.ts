// What an expression of the program's settings comes to, worked out without running it.
import { argumentsOf, endOf, startOf, type Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, namesIn, type Origin } from "../../analysis/values/origin.ts";
import { resolve, select } from "../../analysis/values/resolve.ts";
import type { Address } from "./clients.ts";

/** One of the things that a setting can be, such as either side of `process.env.URL ?? "…"`. */
export type Source =
  | { readonly variable: string }
  | { readonly text: string }
  | { readonly parts: readonly Source[][] }
  | { readonly member: string; readonly ofUrl: Source[] };

const CONVERTS = /^(Number|String|parseInt|decodeURIComponent|encodeURIComponent)$/;
const VARIABLE_NAME = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^PG[A-Z]+$/;
const MAX_DEPTH = 8;

/** In the order in which the program tries them. What cannot be told is left out. */
export function sourcesOf(ref: Ref, depth = 0): Source[] {
  return depth > MAX_DEPTH ? [] : resolve(ref).flatMap((origin) => sourcesAt(origin, depth + 1));
}

function sourcesAt(origin: Origin, depth: number): Source[] {
  const names = namesIn(origin.path);
  const call = callsIn(origin.path).at(-1);
  const [first] = call ? argumentsOf(call.node) : [];
  const given = (): Source[] => (call && first ? sourcesOf(refTo(first, call), depth) : []);
  if (origin.kind === "global") {
    if (/^(process|Bun)$/.test(origin.name) && names[0] === "env" && names[1]) return [{ variable: names[1] }];
    if (CONVERTS.test(origin.name)) return given();
    if (origin.name === "URL" && names.length === 1 && names[0]) return [{ member: names[0], ofUrl: given() }];
  }
  if (origin.kind === "expression" && origin.path.length === 0) {
    const { node } = origin.ref;
    const inner = (part: Node): Source[] => sourcesOf(refTo(part, origin.ref), depth);
    if (node.type === "Literal") return node.value === null ? [] : [{ text: String(node.value) }];
    if (node.type === "UnaryExpression" && node.operator === "+") return inner(node.argument);
    if (node.type === "BinaryExpression" && node.operator === "+")
      return [{ parts: [inner(node.left), inner(node.right)] }];
    if (node.type !== "TemplateLiteral") return [];
    const parts = node.quasis.flatMap(({ value }, at) => {
      const expression = node.expressions[at];
      return [[{ text: value.cooked ?? value.raw }], ...(expression ? [inner(expression)] : [])];
    });
    return [{ parts }];
  }
  // A library that reads the environment: `env.DATABASE_URL`, or `config.get("DATABASE_URL")`.
  const variable = [names.at(-1), ...given().map((source) => ("text" in source ? source.text : undefined))].find(
    (name) => VARIABLE_NAME.test(name ?? ""),
  );
  return variable ? [{ variable }] : [];
}

export const variablesOf = (sources: readonly Source[]): string[] =>
  sources.flatMap((source) =>
    "variable" in source
      ? source.variable
      : "parts" in source
        ? variablesOf(source.parts.flat())
        : "ofUrl" in source
          ? variablesOf(source.ofUrl)
          : [],
  );

/** Its value in this process's environment. */
export function valueOf(sources: readonly Source[]): string | undefined {
  return sources.map(valueOfOne).find(Boolean);
}

function valueOfOne(source: Source): string | undefined {
  if ("variable" in source) return process.env[source.variable];
  if ("text" in source) return source.text;
  if ("ofUrl" in source) {
    const value = URL.parse(valueOf(source.ofUrl) ?? "")?.[source.member as keyof URL];
    return typeof value === "string" ? decodeURIComponent(value) : undefined;
  }
  const parts = source.parts.map((part) => part.map(valueOfOne).find((value) => value !== undefined));
  return parts.includes(undefined) ? undefined : parts.join("");
}

/** The options that say where a client connects, by the name that `pg` and `ioredis` have for each. */
const OPTION_NAMES = {
  postgres: {
    host: ["host", "hostname"],
    port: ["port"],
    user: ["user", "username"],
    password: ["password"],
    database: ["database"],
    ssl: ["ssl"],
  },
  redis: {
    host: ["host", "socket.host"],
    port: ["port", "socket.port"],
    username: ["username"],
    password: ["password"],
    db: ["db", "database"],
    keyPrefix: ["keyPrefix"],
    tls: ["tls"],
  },
};

export function optionsIn({ options }: Address, server: keyof typeof OPTION_NAMES): [name: string, value: Ref][] {
  return Object.entries(OPTION_NAMES[server]).flatMap(([name, spellings]): [string, Ref][] => {
    const [value] = options ? spellings.flatMap((spelling) => select(options, spelling.split("."))) : [];
    return value ? [[name, value]] : [];
  });
}

/** A server's address as plain data, with its URL under `url`. */
export type Settings = ReadonlyMap<string, readonly Source[]>;

export function settingsOf(address: Address, server: keyof typeof OPTION_NAMES): Settings {
  const values = [...(address.url ? [["url", address.url] as const] : []), ...optionsIn(address, server)];
  const isOn = (name: string, { node }: Ref): boolean => /^(ssl|tls)$/.test(name) && node.type === "ObjectExpression";
  return new Map(values.map(([name, value]) => [name, isOn(name, value) ? [{ text: "true" }] : sourcesOf(value)]));
}

export const codeAt = ({ node, frame }: Ref): string =>
  node.type === "Identifier" ? node.name : frame.file.text.slice(startOf(node), endOf(node));
