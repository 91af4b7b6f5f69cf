import { keyName, stringOf, unwrap, type Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { declaredType } from "../../analysis/values/types.ts";
import type { Rewrite } from "../../fixes/edit/rewrite.ts";
import { isIdentifierName } from "../../fixes/edit/style.ts";

/** Writes the tests that a value has the shape that the code states. What cannot be read from it is left untested. */
export class ShapeTests {
  /** Whether a test calls the helper that tells an object. */
  usedHelper = false;

  constructor(
    private readonly rewrite: Rewrite,
    private readonly helper: string,
  ) {}

  /** Tests that must all hold, from a TypeScript type. */
  ofType(type: Ref, value: string, depth = 0): string[] {
    const { node } = type;
    const inner = (part: Node, code = value): string[] =>
      depth < MAX_DEPTH ? this.ofType(refTo(part, type), code, depth + 1) : [];
    const primitive = /^TS(String|Number|Boolean)Keyword$/.exec(node.type)?.[1];
    if (primitive) return [`typeof ${value} === ${this.rewrite.string(primitive.toLowerCase())}`];
    switch (node.type) {
      case "TSNullKeyword":
        return [`${value} === null`];
      case "TSUndefinedKeyword":
        return [`${value} === undefined`];
      case "TSLiteralType": {
        const text = stringOf(node.literal);
        if (text !== undefined) return [`${value} === ${this.rewrite.string(text)}`];
        return node.literal.type === "Literal" ? [`${value} === ${node.literal.raw}`] : [];
      }
      case "TSUnionType":
        return this.anyOf(node.types.map((part) => inner(part)));
      case "TSIntersectionType":
        return [...new Set(node.types.flatMap((part) => inner(part)))];
      case "TSArrayType":
        return this.eachOf(`Array.isArray(${value})`, value, depth, (item) => inner(node.elementType, item));
      case "TSTypeOperator":
        return node.operator === "readonly" && node.typeAnnotation ? inner(node.typeAnnotation) : [];
      case "TSTypeAliasDeclaration":
        return node.typeParameters ? [] : inner(node.typeAnnotation);
      case "TSInterfaceDeclaration":
        return node.typeParameters ? [this.isObject(value)] : this.ofMembers(node.body.body, value, inner);
      case "TSTypeLiteral":
        return this.ofMembers(node.members, value, inner);
      case "TSTypeReference": {
        const name = node.typeName.type === "Identifier" ? node.typeName.name : "";
        const [first, second] = node.typeArguments?.params ?? [];
        if (/^(Readonly)?Array$/.test(name) && first)
          return this.eachOf(`Array.isArray(${value})`, value, depth, (item) => inner(first, item));
        if (name === "Record" && second)
          return this.eachOf(this.isObject(value), `Object.values(${value})`, depth, (item) => inner(second, item));
        if (name === "Readonly" && first) return inner(first);
        if (name === "Partial") return [this.isObject(value)];
        const declared = depth < MAX_DEPTH ? declaredType(type, name) : undefined;
        return declared ? this.ofType(declared, value, depth + 1) : [];
      }
      default:
        return [];
    }
  }

  /** Tests from the default that stands in for a missing file: a list, or an object and the collections in it. */
  ofDefault(example: Node, value: string): string[] {
    const node = unwrap(example);
    if (node.type === "ArrayExpression") return [`Array.isArray(${value})`];
    if (node.type !== "ObjectExpression") return [];
    const members = node.properties.flatMap((entry) => {
      const name = entry.type === "Property" ? keyName(entry) : undefined;
      return entry.type === "Property" && name !== undefined
        ? this.ofDefault(entry.value, this.member(value, name)).slice(0, 1)
        : [];
    });
    return [this.isObject(value), ...members];
  }

  private ofMembers(members: readonly Node[], value: string, inner: (type: Node, value: string) => string[]): string[] {
    const tests = members.flatMap((member) => {
      const name = member.type === "TSPropertySignature" ? keyName(member) : undefined;
      if (member.type !== "TSPropertySignature" || name === undefined || !member.typeAnnotation) return [];
      const code = this.member(value, name);
      const own = inner(member.typeAnnotation.typeAnnotation, code);
      // Other languages write null for what is absent.
      return member.optional ? this.anyOf([[`${code} == null`], own]) : own;
    });
    return [this.isObject(value), ...tests];
  }

  private eachOf(isCollection: string, items: string, depth: number, ofItem: (item: string) => string[]): string[] {
    const item = items.includes("item") ? `item${depth}` : "item";
    const tests = ofItem(item);
    const type = this.rewrite.style.isTypeScript ? ": unknown" : "";
    if (tests.length === 0) return [isCollection];
    const { newline, indent } = this.rewrite.style;
    const [head, flat] = [`${items}.every((${item}${type}) =>`, tests.join(" && ")];
    if (head.length + flat.length <= MAX_LINE_OF_TESTS) return [isCollection, `${head} ${flat})`];
    const lines = tests.map((test) => (newline + test).replaceAll(newline, newline + indent));
    return [isCollection, `${head}${lines.join(" &&")})`];
  }

  /** One choice that cannot be tested could be anything. */
  private anyOf(choices: readonly string[][]): string[] {
    if (choices.some((tests) => tests.length === 0)) return [];
    return [
      this.group(
        choices.flatMap((tests) => (tests.length > 1 ? this.group(tests, "&&") : tests)),
        "||",
      ),
    ];
  }

  /** Tests in brackets, with a line each if they are long. */
  private group(tests: readonly string[], operator: string): string {
    const { newline, indent } = this.rewrite.style;
    const flat = tests.join(` ${operator} `);
    if (flat.length <= MAX_LINE_OF_TESTS && !flat.includes(newline)) return `(${flat})`;
    return `(${tests.join(` ${operator}${newline}`).replaceAll(newline, newline + indent)})`;
  }

  private isObject(value: string): string {
    this.usedHelper = true;
    return `${this.helper}(${value})`;
  }

  private member(value: string, name: string): string {
    return isIdentifierName(name) ? `${value}.${name}` : `${value}[${this.rewrite.string(name)}]`;
  }
}

const MAX_DEPTH = 8;
const MAX_LINE_OF_TESTS = 100;
