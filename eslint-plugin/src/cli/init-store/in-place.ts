// Chooses the store in the file that makes the client, right after it.
import type { TSESTree } from "@typescript-eslint/utils";
import { statementAround } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  callOn,
  contains,
  endOf,
  functionAround,
  keyName,
  memberName,
} from "../../analysis/syntax/nodes.ts";
import { memberOn, propertyNamed, startOf, unwrap, withWrappers, type Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { stopsOn } from "../../analysis/values/origin.ts";
import { resolve, select } from "../../analysis/values/resolve.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { applyEdits, editsOf } from "../../check/edits.ts";
import { attempt, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { endOfQuietLine } from "../../fixes/edit/style.ts";
import { readSource, withoutBom } from "../../project/read.ts";
import type { Client } from "./clients.ts";
import { codeAt } from "./settings.ts";
import { optionsCode, type FileChange, type StoreOptions } from "./wiring.ts";

/** A statement after which `code` is sure to be the client. */
export interface Holder {
  readonly statement: Ref;
  readonly code: string;
}

/** These give the client back. */
const CHAINED = /^(on|once|connect)$/;

export function holderOf({ call, member, gives }: Client): Holder | undefined {
  let value = withWrappers(call.node);
  for (;;) {
    const method = memberOn(value);
    const name = (method && memberName(method)) ?? "";
    const chained = method && CHAINED.test(name) ? callOn(method) : undefined;
    const { parent } = value;
    if (chained) {
      value = withWrappers(chained);
      if (name === "connect" && (gives !== "node-redis" || value.type !== "AwaitExpression")) return undefined;
    } else if (parent && isSureChoice(parent, value)) value = withWrappers(parent);
    else break;
  }
  const statement = statementAround(value);
  const { parent } = value;
  const inner = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
  const isDeclared =
    parent?.type === "VariableDeclarator" && parent.parent === inner && parent.id.type === "Identifier";
  const target = isDeclared
    ? parent.id
    : value.type === "AssignmentExpression" && parent === inner
      ? value.left
      : undefined;
  if (!target || !accessPath(target)) return undefined;
  return { statement: refTo(statement, call), code: codeAt(refTo(target, call)) + (member ? `.${member}` : "") };
}

/** `cached ?? client`, `cached = client`, or a choice between two clients. */
function isSureChoice(parent: Node, value: Node): boolean {
  if (parent.type === "LogicalExpression") return parent.operator !== "&&" && parent.right === value;
  if (parent.type === "AssignmentExpression") return parent.right === value;
  return (
    parent.type === "ConditionalExpression" &&
    [parent.consequent, parent.alternate].every((one) => /^(New|Call)Expression$/.test(unwrap(one).type))
  );
}

/** Uses the program's own client. */
export function withClient(client: Client, { statement, code }: Holder, options: StoreOptions): FileChange[] {
  return edited(statement, (rewrite) => {
    const { isTypeScript, newline, indent } = rewrite.style;
    if (client.gives !== "sql") return [configureCode(rewrite, client, statement.node, code, options)];
    const [text, values] = ["text", "values"].map((name) => (code.split(".")[0] === name ? `${name}Given` : name));
    const query = `async (${text}, ${values}) => ({ rows: await ${code}.unsafe(${text}, ${values}${isTypeScript ? " as string[]" : ""}) })`;
    const name = rewrite.freshName("query", statement.node);
    const typed = isTypeScript
      ? query.replace(`(${text}, ${values})`, `(${text}: string, ${values}?: unknown[])`)
      : query;
    const outer = rewrite.indentOf(statement.node);
    const broken = typed.replace("({ ", `({${newline}${outer}${indent}`).replace(/ \}\)$/, `,${newline}${outer}})`);
    return [
      `const ${name} = ${broken}`,
      configureCode(rewrite, client, statement.node, name === "query" ? "{ query }" : `{ query: ${name} }`, options),
    ];
  });
}

/** Uses a second connection to the server of an ioredis client that is busy listening or waiting. */
export function withDuplicate(client: Client, { statement, code }: Holder, options: StoreOptions): FileChange[] {
  return edited(statement, (rewrite) =>
    ownRedisCode(rewrite, client, statement.node, `${code}.duplicate({ lazyConnect: true })`, options),
  );
}

/** The statement that writes out a queue's connection options, if a client can be made of them just there. */
export function placeOfOptions({ address: { options } }: Client): Ref<TSESTree.ObjectExpression> | undefined {
  const [origin, ...others] = options ? resolve(options) : [];
  if (origin?.kind !== "expression" || others.length > 0 || origin.ref.node.type !== "ObjectExpression")
    return undefined;
  const { node, frame } = origin.ref;
  const fn = functionAround(node);
  // In a helper such as `redisOptions()`, the client would be made at each call.
  const isInHelper =
    frame.call !== undefined || (fn !== undefined && !contains(fn, stopsOn(origin.trail)[0]?.ref.node ?? node));
  const hasSpreadUrl = select(origin.ref, ["url"]).some((url) => !contains(node, url.node));
  return isInHelper || hasSpreadUrl || (fn && !contains(fn, statementAround(node))) ? undefined : { node, frame };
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
