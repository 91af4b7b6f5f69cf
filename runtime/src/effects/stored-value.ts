// A stored format (docs/formats.md): devalue's, with three kinds of our own.
import { parse, stringify } from "devalue";
import { isObject } from "../core/arguments.ts";
import { quoted } from "../core/json-text.ts";
import { hasToJson, isResponse, kindOf } from "../core/kinds.ts";

const KEPT_AS_THEY_ARE = new Set(["Date", "RegExp", "URL", "URLSearchParams", "ArrayBuffer"]);
/** Cookies are credentials, and the others describe the body as it was sent, not as it is kept. */
const HEADERS_LEFT_OUT = new Set(["set-cookie", "content-encoding", "content-length", "transfer-encoding"]);
/** Anything deeper may be a cycle. */
const DEEPEST_JSON = 12;

interface ResponseParts {
  status: number;
  statusText: string;
  headers: [string, string][];
  url: string;
  body: ArrayBuffer | null;
}

/** Marks a value for one of our own kinds. */
class Wrapped {
  readonly kind: string;
  readonly content: unknown;

  constructor(kind: keyof typeof REVIVERS, content: unknown) {
    this.kind = kind;
    this.content = content;
  }
}

const REVIVERS = {
  Buffer: (bytes: Uint8Array) => globalThis.Buffer?.from(bytes) ?? bytes,
  Headers: (pairs: [string, string][]) => new Headers(pairs),
  Response: ({ body, url, ...init }: ResponseParts) =>
    Object.defineProperty(new Response(body, init), "url", { value: url }),
};

const REDUCERS = Object.fromEntries(
  Object.keys(REVIVERS).map((kind) => [
    kind,
    (value: unknown) => value instanceof Wrapped && value.kind === kind && value.content,
  ]),
);

export async function encodeValue(value: unknown): Promise<string> {
  if (!isResponse(value)) return stringify(storable(value, new Map()), REDUCERS);
  // Google's clients read the body themselves, and put it on the response.
  if ("data" in value) return encodeValue({ status: value.status, headers: value.headers, data: value.data });
  const body = value.bodyUsed || value.body === null ? null : await value.clone().arrayBuffer();
  return stringify(wrapResponse(value, body?.byteLength ? body : null), REDUCERS);
}

export function decodeValue(text: string): unknown {
  return parse(text, REVIVERS);
}

/**
 * The value as JSON, or undefined if JSON would change it. Most results go into their record this way, which is faster
 * and which a person can read.
 */
export function plainJsonText(value: unknown, depth = 0): string | undefined {
  if (typeof value === "string") return quoted(value);
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0) ? `${value}` : undefined;
  if (typeof value === "boolean" || value === null) return `${value}`;
  if (!isObject(value) || depth > DEEPEST_JSON) return undefined;
  const isArray = Array.isArray(value);
  if (!isArray && Object.getPrototypeOf(value) !== Object.prototype) return undefined;
  let text = "";
  for (const name of isArray ? value.keys() : Object.keys(value)) {
    const part = isKept(value, name) ? plainJsonText(value[name], depth + 1) : undefined;
    if (part === undefined) return undefined;
    text += `${text && ","}${typeof name === "string" ? `${quoted(name)}:` : ""}${part}`;
  }
  return isArray ? `[${text}]` : `{${text}}`;
}

/** A copy that devalue accepts. The effect is over by now, so odd parts are simplified and not refused. */
function storable(value: unknown, copies: Map<object, unknown>): unknown {
  if (typeof value === "function" || typeof value === "symbol") return undefined;
  if (!isObject(value)) return value;
  if (copies.has(value)) return copies.get(value);
  const copyOf = (part: unknown): unknown => storable(part, copies);
  const remember = <T>(copy: T): T => (copies.set(value, copy), copy);
  const kind = kindOf(value);

  if (Array.isArray(value)) {
    const array = remember<unknown[]>([]);
    for (const item of value) array.push(copyOf(item));
    return array;
  }
  if (kind === "Set") {
    const set = remember(new Set());
    for (const item of value as unknown as Set<unknown>) set.add(copyOf(item));
    return set;
  }
  if (kind === "Map") {
    const map = remember(new Map());
    for (const [key, item] of value as unknown as Map<unknown, unknown>) map.set(copyOf(key), copyOf(item));
    return map;
  }
  if (globalThis.Buffer?.isBuffer(value)) return new Wrapped("Buffer", new Uint8Array(value));
  if (ArrayBuffer.isView(value)) return withOwnBuffer(value);
  if (KEPT_AS_THEY_ARE.has(kind)) return value;
  if (kind === "Headers") return new Wrapped("Headers", keptHeaders(value as unknown as Headers));
  if (isResponse(value)) return wrapResponse(value, null);
  if (hasToJson(value)) {
    const json = value.toJSON();
    if (json !== value) return remember(copyOf(json));
  }
  if (isLive(value)) return undefined;

  const object = remember<Record<string, unknown>>({});
  if (value instanceof Error) Object.assign(object, { name: value.name, message: value.message });
  for (const [name, field] of Object.entries(value)) {
    if (isKept(value, name)) object[name] = copyOf(field);
  }
  return object;
}

/** A view may look into a larger buffer that holds other data. */
function withOwnBuffer(view: ArrayBufferView): ArrayBufferView {
  if (kindOf(view) !== "DataView") return (view as Uint8Array).slice();
  return new DataView(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
}

function wrapResponse({ status, statusText, headers, url }: Response, body: ArrayBuffer | null): Wrapped {
  return new Wrapped("Response", { status, statusText, headers: keptHeaders(headers), url, body });
}

function keptHeaders(headers: Headers): [string, string][] {
  return [...headers].filter(([name]) => !HEADERS_LEFT_OUT.has(name));
}

/** Promises, streams, sockets and clients mean nothing in another process. */
function isLive(value: Record<string, unknown>): boolean {
  return ["then", "emit", "getReader"].some((method) => typeof value[method] === "function");
}

function isKept(owner: Record<string, unknown>, name: string | number): boolean {
  return name !== "__proto__" && !isRequestEcho(owner, name);
}

/** Responses of axios and its kin carry the request, with its credentials and parameters. */
function isRequestEcho(value: Record<string, unknown>, name: string | number): boolean {
  return (name === "config" || name === "request") && typeof value.status === "number" && isObject(value.headers);
}
