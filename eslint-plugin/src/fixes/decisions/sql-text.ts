import { linksOf } from "../../analysis/operations/api.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { argumentsOf, contains, endOf, startOf, stringOf, type Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo } from "../../analysis/syntax/scope.ts";
import type { SqlDialect } from "../../catalog/store-facts.ts";
import { factsOfDialect, isPostgres } from "../../catalog/queries.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { endOfQuietLine, lineStart } from "../edit/style.ts";
import type { Column } from "./columns.ts";

const KEYWORD = /^(limit|order|user|group|end|from|to|default|desc|offset|check|table|column|primary|key|index|rank)$/i;
const SAME_OR_BOTH_NULL = {
  pg: "IS NOT DISTINCT FROM",
  "postgres.js": "IS NOT DISTINCT FROM",
  mysql: "<=>",
  sqlite: "IS",
  d1: "IS",
};

/** The text and the parameters of one plain `UPDATE`, to which conditions can be added. */
export class SqlText {
  private readonly literal: Node;
  private readonly source: string;
  /** The statement's parameters. Undefined in a tagged template, which holds them itself. */
  private readonly values: readonly Node[] | undefined;
  private added = 0;

  constructor(
    private readonly rewrite: Rewrite,
    { known: { statement, api }, end }: KnownOperation,
    private readonly dialect: SqlDialect,
  ) {
    need(statement && statement.source.frame === end.frame, "complexSql");
    const { node: call } = api.call;
    const isTagged = call.type === "TaggedTemplateExpression";
    this.literal = isTagged ? call.quasi : soleLiteral(rewrite, statement.source.node);
    this.source = rewrite.source(this.literal);
    need(!/\b(or|from|select|with|limit|order)\b|;./i.test(statement.text.replace(/'[^']*'/g, "")), "complexSql");
    need(
      this.source.match(/\bwhere\b/gi)?.length === 1 &&
        !/--|\/\*|\?\d|[^:][:@][a-z]/i.test(statement.text + this.source),
      "complexSql",
    );
    if (isTagged) return;

    const links = linksOf(api);
    const isPrepared = links.some(({ name }) => name === "prepare");
    const [, list, callback] = argumentsOf(call);
    const bound = links.find(({ name }) => name === "bind")?.call.node ?? call;
    const values = isPrepared ? argumentsOf(bound) : list?.type === "ArrayExpression" && !callback ? list.elements : [];
    this.values = values.flatMap((value) => value ?? []);
    const marks = new Set(statement.text.match(/\$\d+/g)).size;
    need(marks > 0 && this.values.length === marks && this.source.includes("?") === !this.isPostgres, "sqlValues");
    need(
      this.values.every(
        (value) => !/^(Spread|Array|Object)E/.test(value.type) || (this.isPostgres && value.type !== "SpreadElement"),
      ),
      "sqlValues",
    );
    need(
      this.values.every((value) => contains(end.node, value)),
      "sqlValues",
    );
  }

  private get isPostgres(): boolean {
    return isPostgres(this.dialect);
  }

  /** The placeholder for one more value. Call it in the order of the text. */
  parameter(code: string): string {
    const last = this.values?.at(-1);
    if (!this.values || !last) return `\${${code}}`;
    const { file, style } = this.rewrite;
    const isOnOwnLine = /\n[ \t]*$/.test(file.text.slice(lineStart(file.text, startOf(last)) - 1, startOf(last)));
    const lineEnd =
      isOnOwnLine && file.text[endOf(last)] === "," ? endOfQuietLine(file.text, endOf(last) + 1) : undefined;
    if (lineEnd === undefined) this.rewrite.insert(endOf(last), `, ${code}`);
    else this.rewrite.insert(lineEnd, `${style.newline}${this.rewrite.indentOf(last)}${code},`);
    return this.isPostgres ? `$${this.values.length + ++this.added}` : "?";
  }

  /** SQL as it must be spelled inside this literal. */
  escaped(sql: string): string {
    const quote = this.source.charAt(0);
    need(!/[\\`]|\$\{/.test(sql), "sqlName");
    return quote === "`" ? sql : sql.replaceAll(quote, `\\${quote}`);
  }

  name(column: string): string {
    if (/^[a-z_][a-z\d_]*$/.test(column) && !KEYWORD.test(column)) return column;
    // Postgres.js may have renamed the column on its way out.
    need(!factsOfDialect({ dialect: this.dialect }).mayRenameColumns && /^\w+$/.test(column), "sqlName");
    need(this.isPostgres || !KEYWORD.test(column), "sqlName");
    return this.isPostgres ? this.escaped(`"${column}"`) : column;
  }

  test({ name, old, nullness }: Column): string {
    if (nullness === "null") return `${this.name(name)} IS NULL`;
    return `${this.name(name)} ${nullness === "never" ? "=" : SAME_OR_BOTH_NULL[this.dialect]} ${this.parameter(old)}`;
  }

  require(condition: string): void {
    this.rewrite.insert(startOf(this.literal) + this.source.search(/\s+returning\b|\s*;?\s*.$/is), ` AND ${condition}`);
  }

  raise(column: string): void {
    const name = this.name(column);
    this.rewrite.insert(startOf(this.literal) + this.source.search(/\s+where\b/i), `, ${name} = ${name} + 1`);
  }
}

/** A string that is written in place, or in a constant which nothing else uses. */
function soleLiteral({ file }: Rewrite, node: Node): Node {
  const binding = node.type === "Identifier" ? bindingOf(file, node) : undefined;
  const isOwn = binding?.kind === "const" && referencesTo(file, binding).length === 1;
  const { declaration } = isOwn ? binding : {};
  const isPrivate = declaration?.type === "VariableDeclarator" && !declaration.parent.parent.type.startsWith("Export");
  const literal = isPrivate ? declaration.init : node;
  need(literal && /Literal$/.test(literal.type) && stringOf(literal) !== undefined, "complexSql");
  return literal;
}
