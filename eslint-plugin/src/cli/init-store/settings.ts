// What an expression of the program's settings comes to, worked out without running it.
import { argumentsOf, endOf, startOf, unwrap, type Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, namesIn, passes, type Origin } from "../../analysis/values/origin.ts";
import { resolve, select } from "../../analysis/values/resolve.ts";
import type { Address, Server } from "./clients.ts";

/** One of the things that a setting can be, such as either side of `process.env.URL ?? "…"`. */
export type Source =
  | { readonly variable: string }
  | { readonly text: string }
  | { readonly parts: readonly Source[][] }
  | { readonly member: string; readonly ofUrl: Source[] };

const CONVERTS = /^(Number|String|parseInt|decodeURIComponent|encodeURIComponent)$/;
const VARIABLE_NAME = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^PG[A-Z]+$/;
const MAX_DEPTH = 8;

/** In the order in which the program tries them. None if any of them, or the choice between them, cannot be told. */
export function sourcesOf(ref: Ref, depth = 0): Source[] {
  if (depth > MAX_DEPTH) return [];
  const origins = resolve(ref).filter((origin) => origin.kind !== "absent" && !isNull(origin));
  // `env.PORT ? Number(env.PORT) : 6379` is a default, and `isLive ? a : b` is anybody's guess.
  const isOpenChoice = (stop: Ref): boolean => {
    const node = unwrap(stop.node);
    if (node.type !== "ConditionalExpression") return false;
    const [tested, taken] = [node.test, node.consequent].map(
      (part) => variablesOf(sourcesOf(refTo(part, stop), depth + 1))[0],
    );
    return tested === undefined || tested !== taken;
  };
  if (origins.some(({ trail }) => passes(trail, isOpenChoice))) return [];
  const sources = origins.map((origin) => sourcesAt(origin, depth + 1));
  return sources.some((one) => one.length === 0) ? [] : sources.flat();
}

/** What a function answers for a setting that is missing. No client is made with it. */
const isNull = (origin: Origin): boolean =>
  origin.kind === "expression" && origin.ref.node.type === "Literal" && origin.ref.node.raw === "null";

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
    if (node.type === "Literal") return [{ text: String(node.value ?? "") }];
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

/** For each of those options, all that it can be. */
export const optionValuesOf = (options: Ref, server: Server): Ref[][] =>
  Object.values(OPTION_NAMES[server]).map((spellings) =>
    spellings.flatMap((spelling) => select(options, spelling.split("."))),
  );

/** By name, with the URL under `url`. One that only some runs have, or that has several values, is undefined. */
export function partsOf({ url, options }: Address, server: Server): [name: string, value: Ref | undefined][] {
  const names = Object.keys(OPTION_NAMES[server]);
  const isSure = ({ node }: Ref): boolean =>
    node.parent?.type === "Property"
      ? !/^(Logical|Conditional)Expression$/.test(node.parent.parent.parent.type)
      : node.parent?.type !== "AssignmentExpression";
  const parts = (options ? optionValuesOf(options, server) : []).map(
    (values, at) => [names[at] ?? "", values] as const,
  );
  return [["url", url ? [url] : []] as const, ...parts].flatMap(
    ([name, [value, ...others]]): [string, Ref | undefined][] =>
      value ? [[name, others.length === 0 && isSure(value) ? value : undefined]] : [],
  );
}

/** A server's address as plain data, with its URL under `url`. */
export type Settings = ReadonlyMap<string, readonly Source[]>;

export function settingsOf(address: Address, server: Server): Settings {
  const sourcesFor = (name: string, value: Ref): Source[] =>
    /^(ssl|tls)$/.test(name) && value.node.type === "ObjectExpression" ? [{ text: "true" }] : sourcesOf(value);
  return new Map(partsOf(address, server).map(([name, value]) => [name, value ? sourcesFor(name, value) : []]));
}

export const codeAt = ({ node, frame }: Ref): string =>
  node.type === "Identifier" ? node.name : frame.file.text.slice(startOf(node), endOf(node));
