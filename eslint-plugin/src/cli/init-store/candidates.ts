// The ways to reach the servers that a program already uses, best first.
import { basename } from "node:path";
import { statementAround } from "../../analysis/syntax/control.ts";
import { argumentsOf, declaredName, functionAround } from "../../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { select } from "../../analysis/values/resolve.ts";
import { pathBelow } from "../../project/paths.ts";
import { whyNotReplaceable } from "../replace-file.ts";
import { shownPath } from "../terminal.ts";
import { clientsIn, isCalledWith, type Client, type Server } from "./clients.ts";
import { holderOf, placeOfOptions, withClient, withDuplicate, withOptions } from "./in-place.ts";
import { modulePathBeside, postgresModule, redisModule, type PortableAddress } from "./new-module.ts";
import { portable, type Portable } from "./portable.ts";
import { prismaVariableIn } from "./prisma.ts";
import { optionsIn, settingsOf, variablesOf, type Settings } from "./settings.ts";
import { isQuiet, runsAtStart } from "./start-up.ts";
import { holdsWork, packageOf, specifiersIn, type App } from "./survey.ts";
import type { Wiring } from "./wiring.ts";

/** Lower is better. */
const RANK = { loadedModule: 0, loadedProgram: 1, module: 2, startUp: 3, ownModule: 4, sideline: 10 };

export interface Candidate extends Wiring {
  readonly rank: number;
}

/** A connection that waits for a message answers nothing else meanwhile. */
const OCCUPIES =
  /^([ps]?subscribe|monitor|watch|b[lr]pop|brpoplpush|blm(ove|pop)|bz(pop(min|max)|mpop)|xread(group)?)(buffer)?$/i;
const FOR_LISTENING = /^sub$|subscriber|[a-z]Sub$|^sub[A-Z_]/;
const NOT_FOR_WRITES = /replica|read_?only|reader|^read[A-Z_]|analytics|warehouse|reporting|(^|_)(ro|test)(_|$)/i;
const ONE_OFF =
  /(^|\/)(scripts?|migrations?|seeds?|examples?|bench\w*)\/|(^|\/)(migrate|seed|reset|setup|backfill)[^/]*$|\.config\.\w+$/i;

export const SERVER_NAMES = { postgres: "PostgreSQL", redis: "Redis" };

export function candidatesFor(app: App, server: Server): Candidate[] {
  const isInUse = (frame: Frame): boolean => app.programs.some((program) => program.has(frame));
  const clients = app.files
    .filter((frame) => isInUse(frame) || !ONE_OFF.test(pathBelow(packageOf(frame), frame.file.path) ?? ""))
    .flatMap(clientsIn)
    .filter((client) => client.server === server && !hasOption(client, "sentinels"));
  const candidates = clients.flatMap((client) => {
    const names = [
      declaredName(client.call.node),
      basename(client.call.frame.file.path),
      ...variablesOf([...settingsOf(client.address, server).values()].flat()),
    ];
    const penalty = names.some((name) => NOT_FOR_WRITES.test(name ?? "")) ? RANK.sideline : 0;
    return [...inPlace(client, app), ...inOwnModule(client)].map((one) => ({ ...one, rank: one.rank + penalty }));
  });
  return [...candidates, ...(server === "postgres" ? withNoClientInSight(app) : [])].sort((a, b) => a.rank - b.rank);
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
  const { server, gives, name, call } = client;
  const settings = settingsOf(client.address, server);
  const at = (statement: Ref, how: string, changes: Wiring["changes"], packages: string[] = []): Candidate[] => {
    const [rank, { path }] = [rankAt(statement, app), statement.frame.file];
    const description = `${SERVER_NAMES[server]}, through ${how} ${name} in ${shownPath(path)}`;
    // The program's own client is better than a second one.
    return rank === undefined
      ? []
      : [{ kind: server, rank: rank + (how === "the" ? 0 : 0.5), path, description, packages, settings, changes }];
  };
  if (!gives) {
    const object = server === "redis" ? placeOfOptions(client) : undefined;
    return object
      ? at(
          refTo(statementAround(object.node), object),
          "a client with the options of the",
          (options) => withOptions(client, object, options),
          ["ioredis"],
        )
      : [];
  }
  const holder = holderOf(client);
  // postgres.js would rename the store's columns, and Drizzle has had `$client` since 0.34.
  const drizzle = client.member && call.frame.world.project.versionOf(call.frame.file.path, "drizzle-orm");
  if (
    !holder ||
    (gives === "sql" && hasOption(client, "transform")) ||
    (drizzle && drizzle.localeCompare("0.34", "en", { numeric: true }) < 0)
  )
    return [];
  if (server === "redis" && (FOR_LISTENING.test(holder.code) || isCalledWith(client, OCCUPIES, app.files)))
    return gives === "ioredis"
      ? at(holder.statement, "a copy of the", (options) => withDuplicate(client, holder, options))
      : [];
  return at(holder.statement, "the", (options) => withClient(client, holder, options));
}

function inOwnModule(client: Client): Candidate[] {
  const { server, address, call, name } = client;
  const values = [...(address.url ? [["url", address.url] as const] : []), ...optionsIn(address, server)];
  const copies = values.map(
    ([option, value]) => [option, portable(value, call.frame, /^(port|db)$/.test(option))] as const,
  );
  const isWhole = copies.every((copy): copy is readonly [string, Portable] => copy[1] !== undefined);
  // With no arguments at all, a client has the defaults of its library.
  const isKnown = values.length > 0 || (argumentsOf(call.node).length === 0 && !name.startsWith("Vercel"));
  if (!isWhole || !isKnown) return [];
  return [
    ownModule(
      server,
      call.frame,
      new Map(copies),
      settingsOf(address, server),
      `the address of the ${name} in ${shownPath(call.frame.file.path)}`,
    ),
  ];
}

function withNoClientInSight({ files }: App): Candidate[] {
  const importing = (pattern: RegExp): Frame | undefined =>
    files.find((frame) => specifiersIn(frame).some((specifier) => pattern.test(specifier)));
  const prisma = importing(/^@prisma\/client|generated\/(prisma|client)/);
  const variable = [...new Set([...(prisma ? [prisma] : []), ...files].map(packageOf))]
    .map(prismaVariableIn)
    .find(Boolean);
  const [beside, vercel] = [prisma ?? files.find(holdsWork), importing(/^@vercel\/postgres$/)];
  return [
    ...(variable && beside ? [onVariable("postgres", beside, variable, `Prisma's ${variable}`)] : []),
    ...(vercel ? [onVariable("postgres", vercel, "POSTGRES_URL", "Vercel's POSTGRES_URL")] : []),
  ].map((one) => ({ ...one, rank: one.rank + 0.5 }));
}

export function onVariable(server: Server, beside: Frame, variable: string, what = variable): Candidate {
  const address = new Map([["url", { code: `process.env.${variable}`, imports: [] }]]);
  return ownModule(server, beside, address, new Map([["url", [{ variable }]]]), what);
}

function ownModule(server: Server, beside: Frame, address: PortableAddress, settings: Settings, on: string): Candidate {
  const path = modulePathBeside(beside);
  const [write, name, what] =
    server === "postgres" ? [postgresModule, "pg", "pool"] : [redisModule, "ioredis", "client"];
  return {
    kind: server,
    rank: RANK.ownModule,
    path,
    beside: beside.file.path,
    description: `${SERVER_NAMES[server]}, through a ${what} of its own on ${on}`,
    packages: [name],
    settings,
    changes: (options) => [{ path, after: write(beside, address, options) }],
  };
}
