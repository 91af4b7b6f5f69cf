// The ways to reach the servers that a program already uses, best first.
import { basename } from "node:path";
import { statementAround } from "../../analysis/syntax/control.ts";
import { argumentsOf, declaredName, functionAround, spellingsIn } from "../../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { select } from "../../analysis/values/resolve.ts";
import { isOlder } from "../../analysis/versions.ts";
import { bodyAround } from "../../fixes/keys/turns.ts";
import { whyNotReplaceable } from "../replace-file.ts";
import { shownPath } from "../terminal.ts";
import { addressOf, clientsIn, isCalledWith, type Client, type Server } from "./clients.ts";
import { folderFor } from "./files.ts";
import { getterOf, holderOf, placeOfOptions } from "./holders.ts";
import { homeAmong, isLeftOutOfDeploy } from "./home.ts";
import { withClient, withDuplicate, withOptions } from "./in-place.ts";
import { modulePathBeside, postgresModule, redisModule, type PortableAddress } from "./new-module.ts";
import { portable, type Portable } from "./portable.ts";
import { prismaVariableIn } from "./prisma.ts";
import { partsOf, settingsOf, variablesOf, type Settings } from "./settings.ts";
import { isOnlyInSomeRuns, isQuiet, runsAtStart } from "./start-up.ts";
import { holdsWork, packageOf, specifiersIn, type App } from "./survey.ts";
import type { Wiring } from "./wiring.ts";

/** Lower is better. */
const RANK = {
  loadedModule: 0,
  loadedProgram: 2,
  module: 4,
  startUp: 6,
  ownModule: 8,
  getter: 10,
  noClient: 12,
  guess: 14,
};
/** What is added to it. */
const PENALTY = { secondConnection: 1, sideline: 20 };

export interface Candidate extends Wiring {
  readonly rank: number;
}

/** A connection that waits for a message answers nothing else meanwhile. */
const OCCUPIES =
  /^([ps]?subscribe|monitor|watch|b[lr]pop|brpoplpush|blm(ove|pop)|bz(pop(min|max)|mpop)|xread(group)?)(buffer)?$/i;
const FOR_LISTENING = /^sub$|subscriber|[a-z]Sub$|^sub[A-Z_]/;
const NOT_FOR_RECORDS = /replica|read_?only|reader|vector/i;
const SIDELINE = /analytics|warehouse|reporting|rate.?limit|evict|(^|_)(ro|read)(_|$)/i;

export const USUAL_VARIABLES = { postgres: "DATABASE_URL", redis: "REDIS_URL" };
const SERVER_NAMES = { postgres: "PostgreSQL", redis: "Redis" };

/** With `isLocal`, a client that some runs do without, or whose address is a guess, is passed over, since files are always there. */
export function candidatesFor(app: App, server: Server, isLocal: boolean): Candidate[] {
  const isInUse = (frame: Frame): boolean => app.programs.some((program) => program.has(frame));
  // A script that loads the tools makes no server the program's own.
  const isAllScripts = !app.files.some((frame) => !isLeftOutOfDeploy(frame) && holdsWork(frame));
  const clients = app.files
    .filter((frame) => (isAllScripts && isInUse(frame)) || !isLeftOutOfDeploy(frame))
    .toSorted((a, b) => Number(isInUse(b)) - Number(isInUse(a)))
    .flatMap(clientsIn)
    .filter((client) => client.server === server && !hasOption(client, "sentinels"));
  const isNamed = (client: Client, pattern: RegExp): boolean => namesOf(client).some((name) => pattern.test(name));
  const forRecords = clients.filter((client) => !isNamed(client, NOT_FOR_RECORDS));
  // Two clients in one function are a choice between two ways to connect.
  const hasRival = ({ call }: Client): boolean =>
    clients.some((other) => other.call !== call && bodyAround(other.call).node === bodyAround(call).node);
  const isOptional = (client: Client): boolean => isOnlyInSomeRuns(client.call) && !hasRival(client);
  const usable = forRecords.filter((client) => !(isLocal && isOptional(client)));
  const candidates = usable.flatMap((client) => {
    // A file that no program loads may be an experiment, with a server of its own.
    const isStray = !isInUse(client.call.frame) && usable.some(({ call }) => isInUse(call.frame));
    const penalty = isNamed(client, SIDELINE) || isStray ? PENALTY.sideline : 0;
    const ways = isOptional(client) ? inOwnModule(client, true) : [...inPlace(client, app), ...inOwnModule(client)];
    return ways.map((one) => ({ ...one, rank: one.rank + penalty }));
  });
  const others = [
    ...(server === "postgres" ? withNoClientInSight(app) : []),
    ...(usable[0] && !isLocal ? guessed(usable[0], app, usable.every(isOptional)) : []),
  ];
  return [...candidates, ...others].sort((a, b) => a.rank - b.rank);
}

/** Those of its variable, its file, and the environment variable that it falls back on. */
function namesOf(client: Client): string[] {
  const { call, server } = client;
  const settings = settingsOf(addressOf(client), server);
  const variable = variablesOf(settings.get("url") ?? settings.get("host") ?? []).at(-1);
  return [declaredName(call.node) ?? "", basename(call.frame.file.path), variable ?? ""];
}

const hasOption = ({ call, address }: Client, name: string): boolean =>
  [...argumentsOf(call.node).map((node) => refTo(node, call)), ...(address.options ? [address.options] : [])].some(
    (value) => select(value, [name]).length > 0,
  );

function rankAt(statement: Ref, app: App): number | undefined {
  if (whyNotReplaceable(statement.frame.file.path)) return undefined;
  // With no tool or job in sight, any file may be the program.
  const programs = app.programs.length > 0 ? app.programs : [new Set(app.files)];
  const isAlwaysRun = programs.every((program) => runsAtStart(statement, program));
  if (functionAround(statement.node)) return isAlwaysRun ? RANK.startUp : undefined;
  const { type } = statement.node.parent ?? {};
  if (type !== "Program") return undefined;
  if (isQuiet(statement.frame)) return isAlwaysRun ? RANK.loadedModule : RANK.module;
  return isAlwaysRun ? RANK.loadedProgram : undefined;
}

function inPlace(client: Client, app: App): Candidate[] {
  const { server, gives, name } = client;
  const settings = settingsOf(addressOf(client), server);
  function at(
    statement: Ref,
    extra: number,
    how: string,
    changes: Wiring["changes"],
    packages: string[] = [],
  ): Candidate[] {
    const [rank, { path }] = [rankAt(statement, app), statement.frame.file];
    const description = `${SERVER_NAMES[server]}, through ${how} ${name} in ${shownPath(path)}`;
    return rank === undefined
      ? []
      : [{ kind: server, rank: rank + extra, path, description, packages, settings, changes }];
  }
  if (!gives) {
    const object = server === "redis" ? placeOfOptions(client) : undefined;
    if (!object) return [];
    const changes: Wiring["changes"] = (options) => withOptions(client, object, options);
    const statement = refTo(statementAround(object.node), object);
    return at(statement, PENALTY.secondConnection, "a client with the options of the", changes, ["ioredis"]);
  }
  const holders = isFitForStore(client) ? [holderOf(client), getterOf(client)].filter((one) => one !== undefined) : [];
  return holders.flatMap((holder) => {
    const { statement, code, isCall } = holder;
    const isBusy = server === "redis" && (FOR_LISTENING.test(code) || isCalledWith(client, OCCUPIES, app.files));
    if (!isBusy)
      return at(statement, isCall ? RANK.getter : 0, "the", (options) => withClient(client, holder, options));
    const changes: Wiring["changes"] = (options) => withDuplicate(client, holder, options);
    return gives === "ioredis" && !isCall ? at(statement, PENALTY.secondConnection, "a copy of the", changes) : [];
  });
}

/** postgres.js may rename the store's columns, and Drizzle has had `$client` only since 0.34. */
function isFitForStore(client: Client): boolean {
  const { world, file } = client.call.frame;
  const drizzle = client.member && world.project.versionOf(file.path, "drizzle-orm");
  if (isOlder(drizzle, "0.34")) return false;
  return !(client.gives === "sql" && hasOption(client, "transform"));
}

function inOwnModule(client: Client, isOptional = false): Candidate[] {
  const { server, call, name } = client;
  const address = addressOf(client);
  const copies = partsOf(address, server).map(
    ([option, value]) => [option, value && portable(option, value, call.frame)] as const,
  );
  const isWhole = copies.every((copy): copy is readonly [string, Portable] => copy[1] !== undefined);
  // With no arguments at all, a client has the defaults of its library.
  const isKnown = copies.length > 0 || (argumentsOf(call.node).length === 0 && !name.startsWith("Vercel"));
  if (!isWhole || !isKnown || holdsSecret(copies)) return [];
  const on = `the address of the ${name} in ${shownPath(call.frame.file.path)}`;
  return [ownModule(server, call.frame, new Map(copies), settingsOf(address, server), { on, isOptional })];
}

/** A password that is written out, for a server on another machine, must not get into one more file. */
function holdsSecret(parts: readonly (readonly [option: string, value: Portable])[]): boolean {
  const code = parts.map(([option, value]) => `${option}: ${value.code}`).join("\n");
  const hasPassword = /\bpassword: ["'`]/.test(code) && /\bhost: ["'`](?!127\.)[\w-]+\./.test(code);
  return hasPassword || /:\/\/[^\s:@]*:[^\s@$]+@(?!127\.)[\w-]+\./.test(code);
}

/** For a client whose address cannot be followed, in a program that reads the usual variable. */
function guessed({ server, call, name }: Client, { files }: App, isOptional: boolean): Candidate[] {
  const variable = USUAL_VARIABLES[server];
  if (!files.some(({ file }) => file.text.includes(variable) && spellingsIn(file.ast).includes(variable))) return [];
  const caveat = `The address of the ${name} in ${shownPath(call.frame.file.path)} could not be followed. Check that ${variable} alone reaches that server, TLS included.`;
  const wiring = onVariable(server, call.frame, variable, { on: variable, isOptional });
  return [{ ...wiring, rank: RANK.guess, caveat }];
}

function withNoClientInSight({ files }: App): Candidate[] {
  const importing = (pattern: RegExp): Frame | undefined =>
    homeAmong(files.filter((frame) => specifiersIn(frame).some((specifier) => pattern.test(specifier))));
  // Many files import its types. The store belongs beside the one that makes the client.
  const makers = files.filter(({ file }) => /\bnew PrismaClient\b/.test(file.text));
  const prisma = homeAmong(makers) ?? importing(/^@prisma\/client|generated\/(prisma|client)/);
  const variable = [...new Set([...(prisma ? [prisma] : []), ...files].map(packageOf))]
    .map(prismaVariableIn)
    .find(Boolean);
  const [beside, vercel] = [
    prisma && !isLeftOutOfDeploy(prisma) ? prisma : (homeAmong(files.filter(holdsWork)) ?? prisma),
    importing(/^@vercel\/postgres$/),
  ];
  return [
    ...(variable && beside ? [onVariable("postgres", beside, variable, { on: `Prisma's ${variable}` })] : []),
    ...(vercel ? [onVariable("postgres", vercel, "POSTGRES_URL", { on: "Vercel's POSTGRES_URL" })] : []),
  ].map((one) => ({ ...one, rank: RANK.noClient }));
}

interface Use {
  /** The address, in words. */
  readonly on: string;
  /** Some runs of the program do without the server. */
  readonly isOptional?: boolean;
}

export function onVariable(server: Server, beside: Frame, variable: string, use: Use = { on: variable }): Candidate {
  const address = new Map([["url", { code: `process.env.${variable}`, imports: [] }]]);
  return ownModule(server, beside, address, new Map([["url", [{ variable }]]]), use);
}

function ownModule(server: Server, beside: Frame, address: PortableAddress, settings: Settings, use: Use): Candidate {
  const path = modulePathBeside(beside);
  const variables = use.isOptional ? [...new Set(variablesOf(settings.get("url") ?? settings.get("host") ?? []))] : [];
  const fallback = variables.length > 0 ? { variables, folder: folderFor(beside) } : undefined;
  const otherwise = fallback ? `, or files in ${fallback.folder.shown} in a run without ${variables.join(" or ")}` : "";
  const [write, name, what] =
    server === "postgres" ? [postgresModule, "pg", "pool"] : [redisModule, "ioredis", "client"];
  return {
    kind: server,
    rank: RANK.ownModule,
    path,
    beside: beside.file.path,
    description: `${SERVER_NAMES[server]}, through a ${what} of its own on ${use.on}${otherwise}`,
    packages: [name],
    settings,
    changes: (options) => [
      ...(fallback?.folder.changes() ?? []),
      { path, after: write(beside, address, { ...options, fallback }) },
    ],
  };
}
