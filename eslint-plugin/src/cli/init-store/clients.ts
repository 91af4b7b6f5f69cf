// The places where a program connects to PostgreSQL or Redis.
import { asCalled } from "../../analysis/links/as-called.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { argumentsOf, calleeName, findAll, stringOf } from "../../analysis/syntax/nodes.ts";
import type { CallNode } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { perFile, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { INSTANCE, callsIn, namesIn, type Origin } from "../../analysis/values/origin.ts";
import { calleesOf, resolve, select } from "../../analysis/values/resolve.ts";
import { requiredModule } from "../../fixes/edit/imports.ts";

export type Server = "postgres" | "redis";

interface Maker {
  readonly server: Server;
  /** Tested against the package, a space, and the export that is called. The default export is the empty name. */
  readonly match: RegExp;
  /** What it makes, if the store can use that. Otherwise only its address is of use. */
  readonly gives?: "pool" | "sql" | "ioredis" | "node-redis";
  /** The member of the result that is the client. */
  readonly member?: string;
  /** The subpath that the export must come from. */
  readonly from?: RegExp;
  /** The option that says which database it is, which must be PostgreSQL. */
  readonly dialect?: string;
  /** Where the address is, in any argument. By default, the arguments themselves. */
  readonly address?: string;
  readonly name: string;
}

const MAKERS: readonly Maker[] = [
  { server: "postgres", match: /^(pg (native\.)?Pool|pg-pool )$/, gives: "pool", name: "pg Pool" },
  { server: "postgres", match: /^@neondatabase\/serverless Pool$/, gives: "pool", name: "Neon Pool" },
  { server: "postgres", match: /^@vercel\/postgres createPool$/, gives: "pool", name: "Vercel Pool" },
  { server: "postgres", match: /^postgres $/, gives: "sql", name: "postgres.js client" },
  ...(["pool", "sql", undefined] as const).map((gives): Maker => ({
    server: "postgres",
    match: /^drizzle-orm drizzle$/,
    from: gives === "pool" ? /\/(node-postgres|neon-serverless)$/ : gives ? /\/postgres-js$/ : /\/neon-http$/,
    gives,
    member: "$client",
    address: "connection",
    name: "Drizzle client",
  })),
  // A single connection may be inside a transaction, whose rollback would erase the record of an effect.
  { server: "postgres", match: /^(pg|@neondatabase\/serverless) Client$/, name: "single pg Client" },
  { server: "postgres", match: /^@neondatabase\/serverless neon$/, name: "Neon client" },
  { server: "postgres", match: /^@prisma\/adapter-(pg|neon) Prisma(Pg|Neon)$/, name: "Prisma client" },
  { server: "postgres", match: /^knex (knex)?$/, dialect: "client", address: "connection", name: "Knex client" },
  { server: "postgres", match: /^typeorm (DataSource|createConnection)$/, dialect: "type", name: "TypeORM source" },
  { server: "postgres", match: /^@nestjs\/typeorm TypeOrmModule\.forRoot$/, dialect: "type", name: "TypeORM source" },
  { server: "postgres", match: /^sequelize (Sequelize)?$/, dialect: "dialect", name: "Sequelize client" },
  { server: "postgres", match: /^pg-boss (PgBoss)?$/, name: "pg-boss queue" },
  { server: "postgres", match: /^graphile-worker run$/, name: "Graphile worker" },
  { server: "redis", match: /^(ioredis|iovalkey) (Redis)?$/, gives: "ioredis", name: "ioredis client" },
  { server: "redis", match: /^(redis|@redis\/client) createClient$/, gives: "node-redis", name: "redis client" },
  { server: "redis", match: /^bullmq (Worker|Queue|FlowProducer)$/, address: "connection", name: "BullMQ connection" },
  { server: "redis", match: /^@nestjs\/bullmq BullModule\.forRoot$/, address: "connection", name: "BullMQ connection" },
];

/** Where a client connects. Each value is an expression of the program. */
export interface Address {
  readonly url?: Ref;
  /** The object that holds the options, as the client is given it. */
  readonly options?: Ref;
  /** It is given in a form that is not understood. */
  readonly isUnread?: boolean;
}

export interface Client extends Pick<Maker, "server" | "gives" | "member" | "name"> {
  readonly call: Ref<CallNode>;
  readonly address: Address;
}

export const clientsIn = perFile((frame) =>
  indexOf(frame.file).calls.flatMap((node) => clientMadeBy({ node, frame }) ?? []),
);

export function clientMadeBy(call: Ref<CallNode>): Client | undefined {
  const maker = makerOf(call);
  if (!maker) return undefined;
  const values = argumentsOf(call.node).map((node) => refTo(node, call));
  const member = (name: string): Ref[] => values.filter(isObject).flatMap((value) => select(value, [name]));
  const dialects = (maker.dialect ? member(maker.dialect) : []).map(({ node }) => stringOf(node) ?? "");
  if (maker.dialect && !(dialects.length > 0 && dialects.every((name) => /^(pg|postgres(ql)?)$/.test(name))))
    return undefined;

  // Drizzle also takes the URL alone.
  const alone = maker.member && values[0] && !isObject(values[0]) ? [values[0]] : [];
  const given = maker.address ? [...member(maker.address).slice(0, 1), ...alone] : values;
  // What is handed a client adds nothing to it.
  if (given.some(isClient) || (maker.address && given.length === 0)) return undefined;
  const options = given.find(isObject) ?? (maker.gives === "pool" && !maker.member ? given[0] : undefined);
  const plain = given.filter((value) => value !== options);
  // `new Redis(port, host)` and `new Sequelize(database, user, password)` have no URL.
  if (plain.length > 1) return maker.gives && { ...maker, call, address: { isUnread: true } };
  const url = options && ["connectionString", "url"].flatMap((name) => select(options, [name]))[0];
  return { ...maker, call, address: { url: plain[0] ?? url, options, isUnread: !!options && !isObject(options) } };
}

/** Where it connects, with the parameters around it bound if their function has one caller. */
export function addressOf({ call, address }: Client): Address {
  const [called, ...others] = asCalled(call);
  return (called && others.length === 0 && clientMadeBy(called)?.address) || address;
}

function makerOf(call: Ref<CallNode>): Maker | undefined {
  for (const origin of calleesOf(call)) {
    if (origin.kind !== "package" || origin.path.length !== namesIn(origin.path).length) continue;
    const exported = `${origin.name} ${namesIn(origin.path)
      .filter((name) => name !== "default")
      .join(".")}`;
    const maker = MAKERS.find(({ match, from }) => match.test(exported) && (from?.test(specifierOf(origin)) ?? true));
    if (maker) return maker;
  }
  return undefined;
}

/** An origin knows its package, but not the subpath. */
function specifierOf({ trail }: Origin): string {
  if (!trail) return "";
  const { node, frame } = trail.ref;
  const declaration = node.type === "Identifier" ? bindingOf(frame.file, node)?.declaration.parent : undefined;
  if (declaration?.type === "ImportDeclaration") return declaration.source.value;
  const [imported] = findAll(node, (inner) => inner.type === "ImportExpression");
  return (imported ? stringOf(imported.source) : requiredModule(node)) ?? "";
}

export const isObject = (value: Ref): boolean =>
  resolve(value).some(
    (origin) => origin.kind === "expression" && origin.path.length === 0 && origin.ref.node.type === "ObjectExpression",
  );

/** Whether a value is what a database's package has made. */
const isClient = (value: Ref): boolean =>
  resolve(value, [], { byType: true }).some(
    (origin) =>
      origin.kind === "package" &&
      /^(pg|postgres|ioredis|iovalkey|redis|bullmq|@(neondatabase|vercel|redis)\/.*)$/.test(origin.name),
  );

/** Whether one of these files calls such a method on the client. */
export function isCalledWith(client: Client, method: RegExp, files: readonly Frame[]): boolean {
  const isOnClient = ({ path }: Origin): boolean =>
    callsIn(path).some(({ node }) => node === client.call.node) && !namesIn(path).includes("duplicate");
  // A client that arrives by parameter could be any of its package's.
  const mayBeOnClient = ({ kind, path }: Origin): boolean => kind === "package" && path.includes(INSTANCE);
  return files.some((frame) =>
    indexOf(frame.file).calls.some(
      (node) =>
        method.test(calleeName(node) ?? "") &&
        calleesOf({ node, frame }).some((origin) => isOnClient(origin) || mayBeOnClient(origin)),
    ),
  );
}
