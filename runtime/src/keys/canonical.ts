// A stored format (docs/formats.md): any change here changes keys, and a retry across that deploy would act twice.
import { bytesToHex } from "@noble/hashes/utils.js";
import { quoted } from "../core/json-text.ts";
import { hasToJson, isPlainObject, isResponse, kindOf } from "../core/kinds.ts";

const UNREADABLE = new Set(["WeakMap", "WeakSet", "WeakRef", "Blob", "File", "Request", "ReadableStream"]);
const DEEPEST = 500;
const SKIPPED = '["skipped"]';

/**
 * One JSON text per value, whatever the order of its properties. Every value that is not a JSON primitive becomes an
 * array that starts with its kind, so no two kinds can be confused.
 *
 * `lenient` is for records that a database library returned: it follows cycles and skips nested parts with no
 * readable content, where a key must refuse them.
 */
export function canonicalText(value: unknown, name: string, { lenient = false } = {}): string {
  return new Encoder(name, lenient).encode(value);
}

class Encoder {
  private readonly path: (string | number)[] = [];
  private readonly inCycle = new Map<object, number>();
  private cyclesMet = 0;
  private readonly name: string;
  private readonly lenient: boolean;

  constructor(name: string, lenient: boolean) {
    this.name = name;
    this.lenient = lenient;
  }

  encode(value: unknown): string {
    switch (typeof value) {
      case "string":
        return quoted(value);
      case "boolean":
        return String(value);
      case "number":
        return Number.isFinite(value) ? `${value}` : `["number","${value}"]`;
      case "bigint":
        return `["bigint","${value}"]`;
      case "undefined":
        return '["undefined"]';
      case "object":
        return value === null ? "null" : this.encodeOnce(value);
      default:
        return this.unreadable(`a ${typeof value}`);
    }
  }

  private encodeOnce(value: object): string {
    const position = this.inCycle.get(value);
    if (position !== undefined) {
      if (!this.lenient) throw this.refusal("part of a cycle");
      this.cyclesMet++;
      return `["cycle",${position}]`;
    }
    const cyclesBefore = this.cyclesMet;
    this.inCycle.set(value, this.inCycle.size);
    const text = this.encodeObject(value);
    // Members of a cycle stay known, or a densely linked graph would be walked once for each path through it.
    if (this.cyclesMet === cyclesBefore && this.path.length > 0) this.inCycle.delete(value);
    return text;
  }

  private encodeObject(value: object): string {
    if (isBareRecord(value)) return this.encodeFields(value, "Object");
    const items = (list: Iterable<unknown>): string[] => Array.from(list, (item, index) => this.child(index, item));
    if (Array.isArray(value)) return tagged("array", items(value));
    const kind = kindOf(value);
    const bytes = bytesOf(value, kind);
    if (bytes) return `["bytes","${bytesToHex(bytes)}"]`;
    if (ArrayBuffer.isView(value)) return tagged("array", items(value as Float64Array));

    switch (kind) {
      case "Date":
        return tagged("date", [this.encode((value as Date).getTime())]);
      case "RegExp":
        return tagged("regexp", [JSON.stringify(String(value))]);
      case "Map":
        return tagged("map", items(value as Map<unknown, unknown>).sort());
      case "Set":
        return tagged("set", items(value as Set<unknown>).sort());
      case "URLSearchParams":
      case "FormData":
      case "Headers":
        // The sort is stable: the order of one name's values has a meaning.
        return tagged("pairs", items([...(value as Iterable<[string, unknown]>)].sort(byName)));
      case "String":
      case "Number":
      case "Boolean":
      case "BigInt":
        return this.encode(value.valueOf());
    }

    if (typeof (value as { then?: unknown }).then === "function") return this.unreadable("a promise (await it first)");
    if (UNREADABLE.has(kind) || isResponse(value)) return this.unreadable(`a ${kind}`);
    if (Symbol.asyncIterator in value) return this.unreadable("a stream");
    if (hasToJson(value)) {
      const json = value.toJSON();
      if (json !== value) return this.child("toJSON()", json);
    }
    return this.encodeFields(value, kind);
  }

  private encodeFields(value: object, kind: string): string {
    const fields = (kind === "Error" ? { ...value, message: (value as Error).message } : value) as Record<
      string,
      unknown
    >;
    let names = Object.keys(fields);
    if (names.length === 0 && !isPlainObject(value)) {
      // Its state is private. Reading it as {} would give two different requests the same key.
      names = getterNames(value);
      if (names.length === 0) return this.unreadable("an object with no public fields, getters or toJSON");
    }
    let text = '["object"';
    for (const name of sorted(names)) {
      const field = fields[name];
      if (field !== undefined) text += `,${quoted(name)},${this.child(name, field)}`;
    }
    return `${text}]`;
  }

  private child(step: string | number, value: unknown): string {
    if (this.path.push(step) > DEEPEST) throw new TypeError(`${this.name} is nested more than ${DEEPEST} levels deep.`);
    const text = this.encode(value);
    this.path.pop();
    return text;
  }

  private unreadable(what: string): string {
    if (this.lenient && this.path.length > 0) return SKIPPED;
    throw this.refusal(what);
  }

  private refusal(what: string): TypeError {
    const place = [this.name, ...this.path].join(".");
    return new TypeError(`${place} is ${what}, which cannot be compared. Use the plain data that identifies it.`);
  }
}

function tagged(kind: string, parts: string[]): string {
  return `[${[`"${kind}"`, ...parts].join(",")}]`;
}

/** An object literal that none of the special cases fits: nearly all parameters are. */
function isBareRecord(value: object): boolean {
  const special = "then" in value || "toJSON" in value || "clone" in value;
  const tagged = Symbol.toStringTag in value || Symbol.asyncIterator in value;
  return !special && !tagged && Object.getPrototypeOf(value) === Object.prototype;
}

/** In place. For a few names, this is several times faster than `sort`. */
function sorted(names: string[]): string[] {
  if (names.length > 8) return names.sort();
  for (let end = 1; end < names.length; end++) {
    const name = names[end] as string;
    let index = end;
    for (; index > 0 && (names[index - 1] as string) > name; index--) names[index] = names[index - 1] as string;
    names[index] = name;
  }
  return names;
}

function byName([a]: [string, unknown], [b]: [string, unknown]): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

function bytesOf(value: object, kind: string): Uint8Array | undefined {
  if (kind === "ArrayBuffer" || kind === "SharedArrayBuffer") return new Uint8Array(value as ArrayBuffer);
  if (ArrayBuffer.isView(value) && (kind === "Uint8Array" || kind === "DataView")) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  return undefined;
}

function getterNames(value: object): string[] {
  const names = new Set<string>();
  for (let owner = value; !isPlainObject(owner);) {
    owner = Object.getPrototypeOf(owner) as object;
    for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) if (get) names.add(name);
  }
  return [...names];
}
