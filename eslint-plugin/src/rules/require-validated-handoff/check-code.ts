import { lookup } from "../../analysis/syntax/scope.ts";
import type { Rewrite } from "../../fixes/edit/rewrite.ts";

const MAX_NAMESAKES = 9;

/** Names a function for the top of the file. Where an earlier fix has left the same one, there is no code to add. */
export function topLevelFunction(
  rewrite: Rewrite,
  wanted: string,
  codeFor: (name: string) => string[],
): { name: string; code: string[] } {
  const bare = (code: string): string => code.replace(/[\s;]/g, "");
  for (let count = 1; count <= MAX_NAMESAKES; count++) {
    const name = count === 1 ? wanted : wanted + count;
    const declaration = lookup(rewrite.file, name, rewrite.file.ast)?.declaration;
    if (declaration && bare(rewrite.source(declaration)) === bare(codeFor(name).join(""))) return { name, code: [] };
  }
  const name = rewrite.freshName(wanted, rewrite.file.ast);
  return { name, code: codeFor(name) };
}

export function recordHelperCode(rewrite: Rewrite, name: string): string[] {
  const { isTypeScript, indent, semicolon } = rewrite.style;
  return [
    `function ${name}(value${isTypeScript ? ": unknown): value is Record<string, unknown>" : ")"} {`,
    `${indent}return typeof value === ${rewrite.string("object")} && value !== null && !Array.isArray(value)${semicolon}`,
    "}",
  ];
}

/** A function that gives its argument back if the tests hold. The `boolean` keeps them from narrowing it before the cast. */
export function checkCode(
  rewrite: Rewrite,
  name: string,
  tests: readonly string[],
  type: string | undefined,
): string[] {
  const { newline, indent, semicolon } = rewrite.style;
  const condition =
    tests.length > 2 || tests.some((test) => test.includes(newline))
      ? tests.map((test) => (newline + test).replaceAll(newline, newline + indent + indent)).join(" &&")
      : ` ${tests.join(" && ")}`;
  const shape = type && /^[\w[\]]+$/.test(type) ? `the shape of ${type}` : "the expected shape";
  return [
    `function ${name}(value${type ? `: unknown): ${type}` : ")"} {`,
    `${indent}const isValid${type ? ": boolean" : ""} =${condition}${semicolon}`,
    `${indent}if (!isValid) throw new TypeError(${rewrite.string(`The data that was read does not have ${shape}.`)})${semicolon}`,
    `${indent}return value${type ? ` as ${type.replaceAll(newline, newline + indent)}` : ""}${semicolon}`,
    "}",
  ];
}
