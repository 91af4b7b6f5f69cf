// Where the store is: as the flags say, and otherwise as the code does.
import { dirname, resolve } from "node:path";
import { select } from "../analysis/values/resolve.ts";
import { findUp } from "../project/paths.ts";
import { UsageError } from "./exit.ts";
import { addressOf } from "./init-store/clients.ts";
import { valuesOf, type Values } from "./init-store/connect.ts";
import { settingsOf, sourcesOf, valueOf, variablesOf } from "./init-store/settings.ts";
import { filesBelow, loadedBy, packageOf } from "./init-store/survey.ts";
import { shownPath } from "./terminal.ts";
import { folderAt } from "./unknown-paths.ts";
import { argumentAt, clientsBehind, storesIn, type WiredStore } from "./unknown-wired.ts";

export interface PlaceFlags {
  readonly postgres?: string;
  readonly redis?: string;
  readonly folder?: string;
  readonly table?: string;
  readonly schema?: string;
  readonly prefix?: string;
}

export interface Place extends Pick<PlaceFlags, "table" | "schema" | "prefix"> {
  readonly kind: WiredStore["kind"];
  /** A server's address, or under `folder` that of the files. */
  readonly values: Values;
  /** The package that has the client library. */
  readonly root: string;
  /** Whether the code gave the address, so that it is no slip of the keyboard. */
  readonly isWired: boolean;
}

const FLAGS = { postgres: "--postgres URL", redis: "--redis URL", file: "--folder DIR" };
const OPTIONS = { postgres: ["table", "schema"], redis: ["prefix"], file: [] } as const;
const SCHEMES = { postgres: /^postgres(ql)?:\/\//, redis: /^rediss?:\/\// };
/** A default in place of one of these would be another store, whose empty list would look like good news. */
const LOCATES = /^(url|host|port|database|db|keyPrefix)$/;

export function placeOfStore(flags: PlaceFlags): Place {
  const manifest = findUp(process.cwd(), ["package.json"]);
  const root = manifest ? dirname(manifest) : process.cwd();
  if (flags.folder !== undefined)
    return { kind: "file", values: { folder: resolve(flags.folder) }, root, isWired: false };

  const kind = (["postgres", "redis"] as const).find((one) => flags[one] !== undefined);
  const url = kind && flags[kind];
  if (kind && !SCHEMES[kind].test(url ?? ""))
    throw new UsageError(`--${kind} takes a URL that starts with ${kind}://.`);
  const wired = manifest ? storesIn([...loadedBy(filesBelow(root))]).filter((one) => !kind || one.kind === kind) : [];
  const places = wired.map((store) => placeOf(store, flags, url));
  const [first, ...others] = new Map(places.map((place) => [JSON.stringify({ ...place, root: "" }), place])).values();
  const byFlags = `Say where it is with ${Object.values(FLAGS).join(", ")}.`;
  if (others.length > 0 || !first) {
    const { table, schema, prefix } = flags;
    if (kind) return { kind, values: { url }, table, schema, prefix, root: first?.root ?? root, isWired: false };
    const files = [...new Set(wired.map(({ call }) => shownPath(call.frame.file.path)))].join(", ");
    throw new UsageError(
      first
        ? `There are several stores, in ${files}. Run this in one package. ${byFlags}`
        : `No code here configures a store that lasts. ${byFlags}`,
    );
  }
  const stray = (["table", "schema", "prefix"] as const).find(
    (name) => flags[name] !== undefined && first[name] === undefined,
  );
  if (stray) throw new UsageError(`--${stray} is not for a ${first.kind} store, which is what the code configures.`);
  return first;
}

function placeOf({ kind, call }: WiredStore, flags: PlaceFlags, url: string | undefined): Place {
  const file = shownPath(call.frame.file.path);
  function unread(what: string, flag: string, variables: readonly string[] = []): never {
    const cause = variables[0]
      ? `comes from ${variables.join(" and ")}. Set that, or give`
      : "cannot be told without running the code. Give";
    throw new UsageError(`The ${what} of the store in ${file} ${cause} ${flag}.`);
  }
  const [first, second] = [argumentAt(call, 0), argumentAt(call, 1)];
  const common = { kind, root: packageOf(call.frame), isWired: url === undefined };
  if (kind === "file")
    return { ...common, values: { folder: (first && folderAt(first)) ?? unread("folder", FLAGS.file) } };

  const options = OPTIONS[kind].map((name) => {
    const [written] = second && flags[name] === undefined ? select(second, [name]) : [];
    const sources = written && sourcesOf(written);
    return [
      name,
      sources ? (valueOf(sources) ?? unread(name, `--${name}`, variablesOf(sources))) : flags[name],
    ] as const;
  });
  const clients = (first ? clientsBehind(first) : [])
    .map(addressOf)
    .map((address) => (address.isUnread ? undefined : settingsOf(address, kind)));
  const [settings] = clients;
  const all = new Set(clients.map((one) => JSON.stringify(one && [...one])));
  if (url === undefined && (!settings || all.size > 1)) unread("address", FLAGS[kind]);
  const values = settings ? valuesOf(settings) : {};
  for (const [name, sources] of settings ?? []) {
    const isNeeded = url === undefined ? LOCATES.test(name) : name === "keyPrefix" && flags.prefix === undefined;
    if (isNeeded && values[name] === undefined)
      unread("address", url === undefined ? FLAGS[kind] : "--prefix", variablesOf(sources));
  }
  return {
    ...common,
    ...Object.fromEntries(options),
    values: url === undefined ? values : { url, keyPrefix: values.keyPrefix },
  };
}
