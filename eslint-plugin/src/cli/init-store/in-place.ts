// Chooses the store in the file that makes the client, right after it.
import type { TSESTree } from "@typescript-eslint/utils";
import { statementAround } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  contains,
  endOf,
  keyName,
  propertyNamed,
  startOf,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { applyEdits, editsOf } from "../../check/edits.ts";
import { attempt, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { endOfQuietLine, propertyCode } from "../../fixes/edit/style.ts";
import { readSource, withoutBom } from "../../project/read.ts";
import type { Client } from "./clients.ts";
import type { Holder } from "./holders.ts";
import { codeAt } from "./settings.ts";
import { optionsCode, type FileChange, type StoreOptions } from "./wiring.ts";

/** Uses the program's own client. */
export function withClient(client: Client, { statement, code, isCall }: Holder, options: StoreOptions): FileChange[] {
  return edited(statement, (rewrite) => {
    const { gives } = client;
    if (!gives || (gives !== "sql" && !isCall)) return [configureCode(rewrite, client, statement.node, code, options)];
    const { member, fn } = senderCode(rewrite, gives, code, statement.node);
    const name = rewrite.freshName(member, statement.node);
    const sender = `{ ${propertyCode(member, name, rewrite.style)} }`;
    return [`const ${name} = ${fn}`, configureCode(rewrite, client, statement.node, sender, options)];
  });
}

/** The one function that a store needs of its client. */
function senderCode(
  rewrite: Rewrite,
  gives: NonNullable<Client["gives"]>,
  client: string,
  near: Node,
): { member: string; fn: string } {
  const { isTypeScript, newline, indent } = rewrite.style;
  const typed = (code: string): string => (isTypeScript ? code : "");
  const [text, values] = ["text", "values"].map((name) => (client.split(".")[0] === name ? `${name}Given` : name));
  const start = client.includes("await ") || gives === "sql" ? "async " : "";
  const query = `${start}(${text}${typed(": string")}, ${values}${typed("?: unknown[]")}) =>`;
  const next = newline + rewrite.indentOf(near);
  switch (gives) {
    case "pool":
      return { member: "query", fn: `${query} ${client}.query(${text}, ${values})` };
    case "sql": {
      const rows = `rows: await ${client}.unsafe(${text}, ${values}${typed(" as string[]")})`;
      return { member: "query", fn: `${query} ({${next}${indent}${rows},${next}})` };
    }
    case "ioredis":
      return {
        member: "call",
        fn: `${start}(${text}${typed(": string")}, ...${values}${typed(": string[]")}) => ${client}.call(${text}, ...${values})`,
      };
    case "node-redis":
      return {
        member: "sendCommand",
        fn: `${start}(${values}${typed(": string[]")}) => ${client}.sendCommand(${values})`,
      };
  }
}

/** Uses a second connection to the server of an ioredis client that is busy listening or waiting. */
export function withDuplicate(client: Client, { statement, code }: Holder, options: StoreOptions): FileChange[] {
  return edited(statement, (rewrite) =>
    ownRedisCode(rewrite, client, statement.node, `${code}.duplicate({ lazyConnect: true })`, options),
  );
}

/** Uses an ioredis client with the options that the program gives to its queue. */
export function withOptions(
  client: Client,
  object: Ref<TSESTree.ObjectExpression>,
  options: StoreOptions,
): FileChange[] {
  const statement = refTo(statementAround(object.node), object);
  const write = (rewrite: Rewrite): string[] => {
    const named = (entry: TSESTree.ObjectLiteralElement): string => (entry.type === "Property" && keyName(entry)) || "";
    const url = propertyNamed(object.node, "url")?.value;
    const entries = object.node.properties.filter(
      (entry) => !/^(url|lazyConnect|skip\w+|maxRetriesPerRequest|enableOfflineQueue)$/.test(named(entry)),
    );
    const list = `{ ${[...entries.map((entry) => rewrite.source(entry)), "lazyConnect: true"].join(", ")} }`;
    // BullMQ takes a missing URL for its default, and ioredis's types do not.
    const fallback =
      url && accessPath(url) && url.type !== "TSNonNullExpression"
        ? ` ?? ${rewrite.string("redis://localhost:6379")}`
        : "";
    const made = `new ${rewrite.imported("Redis", statement.node, "ioredis")}(${url ? `${rewrite.source(url)}${fallback}, ` : ""}${list})`;
    return ownRedisCode(rewrite, client, statement.node, made, options);
  };
  return edited(
    statement,
    write,
    contains(statement.node, client.call.node) && object.frame.file === client.call.frame.file,
  );
}

function ownRedisCode(rewrite: Rewrite, client: Client, near: Node, made: string, options: StoreOptions): string[] {
  const name = rewrite.freshName("storeRedis", near);
  return [
    "// Surefoot's own connection. It opens on first use, and does not keep the process alive.",
    `const ${name} = ${made}`,
    `${name}.on(${rewrite.string("connect")}, () => ${name}.stream.unref())`,
    `${name}.on(${rewrite.string("error")}, (error) => console.error(error))`,
    configureCode(rewrite, client, near, name, options),
  ];
}

function configureCode(
  rewrite: Rewrite,
  { server }: Client,
  near: Node,
  client: string,
  options: StoreOptions,
): string {
  const configure = rewrite.imported("configure", near);
  const store = rewrite.imported(`${server}Store`, near, `${RUNTIME_PACKAGE}/${server}`);
  return `${configure}({ store: ${store}(${client}${optionsCode(options, rewrite.style.quote)}) })`;
}

function edited(statement: Ref, write: (rewrite: Rewrite) => string[], goesBefore = false): FileChange[] {
  const { path, text } = statement.frame.file;
  const { fixes } = attempt(statement.frame, (rewrite) => {
    const { newline, semicolon } = rewrite.style;
    const next = newline + rewrite.indentOf(statement.node);
    const code = write(rewrite)
      .map((line) => (line.startsWith("//") ? line : line + semicolon))
      .join(next);
    if (goesBefore) {
      rewrite.insert(startAboveComments(statement), code + newline + next);
    } else {
      // Code with no semicolons may put one at the start of the next line, where it still ends this statement.
      const end = endOf(statement.node) - (/\s*\n\s*;$/.exec(codeAt(statement))?.[0].length ?? 0);
      const lineEnd = endOfQuietLine(text, end);
      rewrite.insert(lineEnd ?? end, next + code + (lineEnd === undefined && !semicolon ? ";" : ""));
    }
    return { title: "Choose the store" };
  });
  const saved = readSource(path).text ?? text;
  const bom = saved.slice(0, saved.length - withoutBom(saved).length);
  return (fixes[0]?.files ?? []).map((edits) => ({
    path,
    before: bom + text,
    after: bom + applyEdits(text, editsOf(edits)),
  }));
}

/** A comment stays with the statement that it describes. */
function startAboveComments({ node, frame: { file } }: Ref): number {
  let start = startOf(node);
  for (const comment of file.comments.toReversed()) {
    const startsLine = /(^|\n)[ \t]*$/.test(file.text.slice(0, comment.start));
    if (comment.end <= start && startsLine && /^[ \t]*\r?\n[ \t]*$/.test(file.text.slice(comment.end, start)))
      start = comment.start;
  }
  return start;
}
