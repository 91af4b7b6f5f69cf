import { isAwaited } from "../syntax/control.ts";
import { argumentsOf } from "../syntax/nodes.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { select } from "../values/resolve.ts";
import { piecesOf, type Piece } from "../values/text.ts";
import { linksOf, valuesIn, type ApiCall } from "./api.ts";

// Read by hand, since the SQL parsers refuse a template's hole in place of a clause or a list, and must be told the dialect.

/** As much of a statement as the rules need. Its parameters are all spelled `$1`, `$2` and so on. */
export interface Statement {
  readonly text: string;
  /** The expression that holds the text. */
  readonly source: Ref;
  readonly verb: "select" | "insert" | "update" | "delete";
  readonly table: string;
  /** The columns that are written, each with the SQL of its value. */
  readonly assignments: readonly { readonly column: string; readonly value: string }[];
  readonly where: string;
  readonly isSynchronous: boolean;
  /** The expressions behind the parameters in a part of the text. */
  valuesIn(part: string): Ref[];
}

const NAME = String.raw`([\w."\x60$]+)`;
const FORMS = [
  ["update", new RegExp(String.raw`^(?:with\b.*?[()] ?)?update (?:only )?${NAME}(?: (?:as )?\w+)? set `, "i")],
  ["insert", new RegExp(String.raw`^(?:with\b.*?[()] ?)?(?:insert(?: or \w+| ignore)?|replace) into ${NAME}`, "i")],
  ["delete", new RegExp(String.raw`^(?:with\b.*?[()] ?)?delete from ${NAME}`, "i")],
  ["select", new RegExp(String.raw`^(?:with|select)\b.*? from ${NAME}`, "i")],
] as const;

const unquoted = (name: string): string => name.trim().replace(/["`]/g, "").split(".").at(-1) ?? "";

export function statementOf(api: ApiCall): Statement | undefined {
  const prepared = linksOf(api).find(({ name }) => name === "prepare");
  const [first] = valuesIn(api, [prepared ? "prepare:0" : "0"]);
  const isConfig = first !== undefined && /^(ObjectExpression|Identifier)$/.test(first.node.type);
  const source = (isConfig ? select(first, [/^(text|sql)$/])[0] : undefined) ?? first;
  if (!source) return undefined;
  const { node } = source;
  const pieces =
    node.type === "TaggedTemplateExpression" ? templatePieces(refTo(node.quasi, source)) : templatePieces(source);
  if (
    !/^\s*(--.*\s+)*(with|select|insert|replace|update|delete)\s/i.test(typeof pieces[0] === "string" ? pieces[0] : "")
  ) {
    return undefined;
  }

  const embedded = pieces.filter((piece) => typeof piece !== "string");
  let marks = 0;
  const text = pieces
    // Embedded values are numbered from 1000, apart from the driver's own parameters.
    .map((piece) => (typeof piece === "string" ? piece : `$${1000 + embedded.indexOf(piece)}`))
    .join("")
    .replace(/--.*/g, "")
    .replace(/'[^']*'|\?/g, (token) => (token === "?" ? `$${++marks}` : token))
    .replace(/\s+/g, " ")
    .trim();

  const parameter = (number: number): Ref[] => {
    if (number >= 1000) return embedded.slice(number - 1000, number - 999);
    const bound = linksOf(api).find(({ name }) => name === "bind")?.call ?? (prepared && api.call);
    if (!bound) return valuesIn(api, ["1", "0.values", "0.args"]).flatMap((list) => select(list, [String(number - 1)]));
    return argumentsOf(bound.node)
      .slice(number - 1, number)
      .map((value) => refTo(value, bound));
  };

  for (const [verb, form] of FORMS) {
    const match = form.exec(text);
    if (!match) continue;
    const [head = "", where = ""] = text
      .slice(match[0].length)
      .replace(/ returning .*/i, "")
      .split(/(?:^| )where (.*)/i);
    return {
      text,
      source,
      verb,
      table: unquoted(match[1] ?? "").toLowerCase(),
      assignments: verb === "update" ? updatedColumns(head) : verb === "insert" ? insertedColumns(head) : [],
      where,
      isSynchronous: prepared !== undefined && !isAwaited(api.call.node),
      valuesIn: (part) => [...part.matchAll(/\$(\d+)/g)].flatMap(([, number]) => parameter(Number(number))),
    };
  }
  return undefined;
}

/** In a tagged template each embedded value is a parameter, even one that is a known string. */
function templatePieces(ref: Ref): Piece[] {
  const { node } = ref;
  if (node.type !== "TemplateLiteral" || node.parent.type !== "TaggedTemplateExpression") return piecesOf(ref);
  return node.quasis.flatMap((quasi, at) => {
    const value = node.expressions[at];
    return value ? [quasi.value.raw, refTo(value, ref)] : [quasi.value.raw];
  });
}

/** Splits at the commas that are outside brackets and quotes. */
function itemsOf(list: string): string[] {
  const items = [""];
  let depth = 0;
  for (const [token] of list.matchAll(/'[^']*'|./g)) {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (depth < 0) break;
    items.push(...(token === "," && depth === 0 ? [""] : [`${items.pop()}${token}`]));
  }
  return items.map((item) => item.trim());
}

function updatedColumns(list: string): Statement["assignments"] {
  return itemsOf(list).map((item) => {
    const [column = "", value = item] = item.split(/ ?= ?(.*)/);
    return { column: unquoted(column), value };
  });
}

function insertedColumns(rest: string): Statement["assignments"] {
  const [, columns = "", values = ""] = /^ ?\(([^)]*)\) ?values ?\((.*)/i.exec(rest) ?? [];
  const given = itemsOf(values);
  return columns ? itemsOf(columns).map((column, at) => ({ column: unquoted(column), value: given[at] ?? "" })) : [];
}

const COMPARED_COLUMN = String.raw`([a-z_"\x60][\w"\x60]*) ?(?:[=<>!]|\b(?:is|in|not|like|between)\b)`;
/** `… AND NOT paid ORDER BY …` */
const BARE_FLAG = String.raw`(?<=^|\b(?:and|or|(?<!is )not) )(?!null|true|false)([a-z_"][\w"]*)(?=$|;| (?:and|or|order|limit|for)\b)`;

/** The columns that a `WHERE` clause tests. */
export function columnsTested({ where }: Statement): string[] {
  const tests = where.replace(/'[^']*'/g, "''").matchAll(new RegExp(`${COMPARED_COLUMN}|${BARE_FLAG}`, "gi"));
  return [...tests]
    .map(([, column, flag]) => unquoted(column ?? flag ?? ""))
    .filter((column) => !/^(and|or|is|not)$/i.test(column));
}
