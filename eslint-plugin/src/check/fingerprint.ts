import { createHash } from "node:crypto";
import type { Place } from "../analysis/source.ts";
import { forEachChild } from "../analysis/syntax/children.ts";
import { endOf, firstFrom, isClass, isFunction, keyName, startOf, stringOf } from "../analysis/syntax/nodes.ts";
import type { Node } from "../analysis/syntax/nodes.ts";

// Baselines store these, so what goes into one must never change.

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`|\/\/[^\r\n]*|\/\*[^]*?\*\//g;
const WORD = /[\p{L}\p{N}_$]+/gu;
const NUMBER = /(?<![\p{L}\p{N}_$])(\d+\.\d*|\d*\.\d+)/gu;

/**
 * An id for each of one rule's findings in one file, which moving or reformatting code does not change. It is made of
 * the rule, the names of the declarations around the place, and the words there. Twins are numbered in text order.
 */
export function fingerprintsOf(ruleName: string, places: readonly Place[]): string[] {
  const ids = new Map<number, string>();
  const idsAt = idMaker(ruleName);
  for (const [at, place] of [...places.entries()].sort(([, a], [, b]) => a.start - b.start))
    ids.set(at, idsAt(place)());
  return places.map((_, at) => ids.get(at) ?? "");
}

/** Makes ids from a place and any further `parts`. Twins are numbered in the order in which they are asked for. */
export function idMaker(ruleName: string): (place: Place) => (...parts: unknown[]) => string {
  const counts = new Map<string, number>();
  return (place) => {
    const ofPlace = [ruleName, namesAround(place), wordsAt(place)];
    return (...parts) => {
      const identity = JSON.stringify([...ofPlace, ...parts]);
      const earlier = counts.get(identity) ?? 0;
      counts.set(identity, earlier + 1);
      return createHash("sha256").update(`${identity}${earlier}`).digest("hex").slice(0, 16);
    };
  };
}

export function wordsAt({ file, start, end }: Place): string[] {
  const code = file.text.slice(start, end).replace(STRING_OR_COMMENT, (token) => (token.startsWith("/") ? " " : token));
  // Formatters respell numbers: `1.50`, `.5`, `0XAB`.
  return (
    code
      .replace(NUMBER, (digits) => String(Number(digits)))
      .toLowerCase()
      .match(WORD) ?? []
  );
}

function namesAround({ file, start, end }: Place): string[] {
  const around: Node[] = [];
  const descend = (node: Node): void => {
    if (startOf(node) > start || endOf(node) < end) return;
    around.push(node);
    enter(node);
  };
  // A bundle has thousands of statements, and a server as many cases.
  const enter = (node: Node): void => {
    const list =
      node.type === "SwitchStatement"
        ? node.cases
        : node.type === "Program" || node.type === "BlockStatement"
          ? node.body
          : [];
    const holder = list[firstFrom(list, start + 1) - 1];
    if (holder) descend(holder);
    else forEachChild(node, descend);
  };
  enter(file.ast);
  // Inside the innermost function, a name is only that of a result.
  const innermost = around.findLastIndex(isFunction);
  return around.flatMap((node, at) => (at <= innermost || node.type === "SwitchCase" ? (nameOf(node) ?? []) : []));
}

function nameOf(node: Node): string | undefined {
  if (isFunction(node) || isClass(node)) return node.id?.name;
  switch (node.type) {
    case "VariableDeclarator":
      return node.id.type === "Identifier" ? node.id.name : undefined;
    case "Property":
    case "MethodDefinition":
    case "PropertyDefinition":
      return keyName(node);
    case "CallExpression":
      return stringOf(node.arguments[0]);
    case "SwitchCase":
      return stringOf(node.test);
    default:
      return undefined;
  }
}
