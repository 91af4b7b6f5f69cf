// Chooses the store in a module of its own.
import { existsSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Frame } from "../../analysis/values/frame.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { styleOf } from "../../fixes/edit/style.ts";
import { manifestIn } from "../../project/manifests.ts";
import { compilerOptionsOf } from "./build.ts";
import type { Server } from "./clients.ts";
import type { Portable } from "./portable.ts";
import { packageOf } from "./survey.ts";
import { optionsCode, type FileChange, type StoreOptions, type Wiring } from "./wiring.ts";

/** A free name next to a file, with that file's extension. */
export function modulePathBeside({ file }: Frame): string {
  const extension = extname(file.path).replace(/x$/, "");
  const pathOf = (count: number): string =>
    join(dirname(file.path), `surefoot-store${count > 1 ? `-${count}` : ""}${extension}`);
  let count = 1;
  while (existsSync(pathOf(count))) count++;
  return pathOf(count);
}

/** Whether a file runs as CommonJS, although TypeScript lets it be written with `import`. */
export function runsAsCommonJs(frame: Frame): boolean {
  const { isCommonJs, isTypeScript } = styleOf(frame.file);
  const format = /\.([cm])[jt]s$/.exec(frame.file.path)?.[1];
  if (format) return format === "c";
  if (manifestIn(packageOf(frame))?.type === "module") return false;
  if (!isTypeScript) return isCommonJs;
  return !/^(es|preserve)/i.test(String(compilerOptionsOf(frame.file.path).module));
}

/** Writes lines in the style of the file beside them. Each that ends in `;` is a statement. */
export class ModuleText {
  readonly #imports: string[] = [];

  constructor(private readonly beside: Frame) {}

  string(value: string): string {
    const { quote } = styleOf(this.beside.file);
    return quote + value + quote;
  }

  /** The code, in TypeScript only. */
  typed(code: string): string {
    return styleOf(this.beside.file).isTypeScript ? code : "";
  }

  import(names: string, from: string): void {
    const { isCommonJs, isTypeScript } = styleOf(this.beside.file);
    const source = this.string(from);
    this.#imports.push(
      isCommonJs && !isTypeScript ? `const ${names} = require(${source});` : `import ${names} from ${source};`,
    );
  }

  finish(stores: readonly Wiring["kind"][], body: readonly string[], copied: readonly Portable[] = []): string {
    const { newline, indent, semicolon } = styleOf(this.beside.file);
    this.import("{ configure }", RUNTIME_PACKAGE);
    for (const store of stores) this.import(`{ ${store}Store }`, `${RUNTIME_PACKAGE}/${store}`);
    const own = new Set(copied.flatMap(({ imports }) => imports.map((line) => `${line};`)));
    return ["// Where Surefoot's guards record what has been done.", ...this.#imports, ...own, "", ...body, ""]
      .map((line) => line.replace(/^( {2})+/, (spaces) => indent.repeat(spaces.length / 2)).replace(/;$/, semicolon))
      .join(newline);
  }
}

/** Where a file store lies. */
export interface Folder {
  readonly shown: string;
  /** A sentence for a comment. */
  readonly why: string;
  /** Adds the imports that the code needs. */
  codeIn(text: ModuleText): string;
  /** What else must change for it. */
  changes(): FileChange[];
}

export interface ModuleOptions extends StoreOptions {
  /** For a server that the program does without when none of these variables is set. */
  readonly fallback?: { readonly variables: readonly string[]; readonly folder: Folder };
}

/** A module's `configure` call. `client` is the code for the store's first argument. */
function configuring(
  text: ModuleText,
  server: Server,
  client: string,
  { fallback, ...options }: ModuleOptions,
): { stores: Wiring["kind"][]; lines: string[] } {
  const store = `${server}Store(${client}${optionsCode(options, text.string("").charAt(0))})`;
  if (!fallback) return { stores: [server], lines: [`configure({ store: ${store} });`] };
  const lines = [
    "",
    "// The program also runs without this server. Such a run keeps its records in files, which bind one machine.",
    "configure({",
    "  store: () =>",
    `    ${fallback.variables.map((name) => `process.env.${name}`).join(" || ")}`,
    `      ? ${store}`,
    `      : fileStore(${fallback.folder.codeIn(text)}),`,
    "});",
  ];
  return { stores: ["file", server], lines };
}

/** By option, with the URL under `url`. */
export type PortableAddress = ReadonlyMap<string, Portable>;

const entriesOf = (address: PortableAddress): string[] =>
  [...address].flatMap(([name, { code }]) => (name === "url" ? [] : `${name}: ${code}`));

function objectLines(start: string, entries: readonly string[], end: string): string[] {
  const flat = `${start}{ ${entries.join(", ")} }${end}`;
  return flat.length <= 100 ? [flat] : [`${start}{`, ...entries.map((entry) => `    ${entry},`), `  }${end}`];
}

const LATE = "// Made on first use, when the environment has been loaded. It does not keep the process alive.";

export function postgresModule(beside: Frame, address: PortableAddress, options: ModuleOptions): string {
  const text = new ModuleText(beside);
  // Older releases of pg have no named exports for `import`, and TypeScript may know no default one for `require`.
  const isNamed = runsAsCommonJs(beside);
  text.import(isNamed ? "{ Pool }" : "pg", "pg");
  const pool = isNamed ? "Pool" : "pg.Pool";
  const url = address.get("url");
  const entries = [...(url ? [`connectionString: ${url.code}`] : []), ...entriesOf(address), "allowExitOnIdle: true"];
  const body = [
    `let client${text.typed(`: ${pool} | undefined`)};`,
    "",
    LATE,
    `function connect()${text.typed(`: ${pool}`)} {`,
    ...objectLines(`  const made = new ${pool}(`, entries, ");"),
    "  // With no listener, an idle connection that breaks would end the process.",
    `  made.on(${text.string("error")}, (error) => console.error(error));`,
    "  return made;",
    "}",
    "",
    `const query = (text${text.typed(": string")}, values${text.typed("?: unknown[]")}) => (client ??= connect()).query(text, values);`,
  ];
  const { stores, lines } = configuring(text, "postgres", "{ query }", options);
  return text.finish(stores, [...body, ...lines], [...address.values()]);
}

export function redisModule(beside: Frame, address: PortableAddress, options: ModuleOptions): string {
  const text = new ModuleText(beside);
  text.import("{ Redis }", "ioredis");
  const url = address.get("url")?.code;
  const entries = entriesOf(address);
  const given = url && /^[\w$.]+$/.test(url) ? `${url} ?? ${text.string("redis://localhost:6379")}` : url;
  const body = [
    `let client${text.typed(": Redis | undefined")};`,
    "",
    LATE,
    `function connect()${text.typed(": Redis")} {`,
    ...(entries.length > 0
      ? objectLines(`  const made = new Redis(${given ? `${given}, ` : ""}`, entries, ");")
      : [`  const made = new Redis(${given ?? ""});`]),
    `  made.on(${text.string("connect")}, () => made.stream.unref());`,
    `  made.on(${text.string("error")}, (error) => console.error(error));`,
    "  return made;",
    "}",
    "",
    `const call = (command${text.typed(": string")}, ...values${text.typed(": string[]")}) => (client ??= connect()).call(command, ...values);`,
  ];
  const { stores, lines } = configuring(text, "redis", "{ call }", options);
  return text.finish(stores, [...body, ...lines], [...address.values()]);
}
