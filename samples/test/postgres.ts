// PostgreSQL inside this process (PGlite), behind a socket for the real `pg` client. Each statement crosses the wire.
import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { setFlagsFromString } from "node:v8";
import { PGlite } from "@electric-sql/pglite";
import type { Wire } from "surefoot-runtime/testing";
import type { Defer } from "./sample.ts";

/** The messages AuthenticationOk and ReadyForQuery. */
const WELCOME = Buffer.from("R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I", "latin1");

let engine: Promise<PGlite> | undefined;

export class Database {
  readonly #db: PGlite;
  #wire!: Wire;

  private constructor(db: PGlite) {
    this.#db = db;
  }

  /** Sets DATABASE_URL. */
  static async start(defer: Defer): Promise<Database> {
    // Optimising all of PostgreSQL would take longer than the samples run.
    setFlagsFromString("--liftoff-only");
    const database = new Database(await (engine ??= PGlite.create()));
    const server = createServer({ noDelay: true }, (socket) => {
      database.#talk(socket).catch(() => socket.destroy());
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    defer(() => server.close());
    process.env.DATABASE_URL = `postgres://sample@127.0.0.1:${(server.address() as AddressInfo).port}/sample?sslmode=disable`;
    return database;
  }

  async reset(wire: Wire, setUp: string): Promise<void> {
    this.#wire = wire;
    await this.#db.exec(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${setUp}`);
  }

  /** For the world itself: this does not cross the wire. */
  async query<Row>(sql: string): Promise<Row[]> {
    return (await this.#db.query<Row>(sql)).rows;
  }

  async #talk(socket: Socket): Promise<void> {
    let batch: Buffer[] = [];
    for await (const message of messagesOf(socket)) {
      const type = message.toString("latin1", 0, 1);
      if (type === "X") return;
      if (type === "\0") socket.write(WELCOME);
      else batch.push(message);
      // A statement is one Query message, or several messages that end in Sync.
      if (type !== "Q" && type !== "S") continue;
      socket.write(await this.#run(Buffer.concat(batch)));
      batch = [];
    }
  }

  #run(batch: Buffer): Promise<Uint8Array> {
    const sql = batch.toString("utf8", 5).split("\0").find(Boolean) ?? "";
    const name = sql.replace(/\s+/g, " ").trim();
    const run = () => this.#db.runExclusive(async () => Buffer.from(await this.#db.execProtocolRaw(batch)));
    return /^SELECT\b/i.test(name) ? this.#wire.read(name, run) : this.#wire.write(name, run);
  }
}

/** A message is a type and a length, but the first has no type. */
async function* messagesOf(socket: Socket): AsyncGenerator<Buffer> {
  let bytes = Buffer.alloc(0);
  let typeLength = 0;
  for await (const chunk of socket) {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= typeLength + 4 && bytes.length >= typeLength + bytes.readInt32BE(typeLength)) {
      const end = typeLength + bytes.readInt32BE(typeLength);
      yield bytes.subarray(0, end);
      [bytes, typeLength] = [bytes.subarray(end), 1];
    }
  }
}
