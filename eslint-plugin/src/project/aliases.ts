import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { readJsonc } from "./json.ts";
import { finderOf, findUp, pathBelow, realPath } from "./paths.ts";

interface Options {
  readonly baseUrl?: string;
  readonly paths?: { readonly folder: string; readonly patterns: Readonly<Record<string, unknown>> };
}

interface Config {
  readonly root: string;
  readonly options: Options;
}

interface Family {
  readonly own: Config;
  readonly referenced: readonly Config[];
}

interface Tsconfig {
  readonly extends?: unknown;
  readonly references?: unknown;
  readonly compilerOptions?: { readonly baseUrl?: unknown; readonly paths?: unknown };
}

const isText = (value: unknown): value is string => typeof value === "string";

/**
 * The `paths` and `baseUrl` of tsconfig files. oxc-resolver's own reader fails under a folder with a `#` in its name, and
 * beside a file that is not valid JSON. The extension, which has another resolver, must give the same answers.
 */
export class Aliases {
  readonly #byFolder = new Map<string, readonly Config[]>();
  readonly #byFile = new Map<string, Family>();
  readonly #nearest = finderOf(["tsconfig.json", "jsconfig.json"]);
  readonly #conventions = CONVENTIONS.map((one) => ({ ...one, nearest: finderOf(one.configs) }));

  /** The absolute paths that a specifier may stand for, best first. */
  targetsOf(importer: string, specifier: string): string[] {
    if (specifier.startsWith(".") || isAbsolute(specifier)) return [];
    const folder = dirname(importer);
    let configs = this.#byFolder.get(folder);
    if (!configs) this.#byFolder.set(folder, (configs = this.#configsFor(folder)));
    const targets = configs.flatMap(({ root, options }) => targetsIn(options, root, specifier));
    return [...targets, ...this.#byConvention(folder, specifier)];
  }

  #byConvention(folder: string, specifier: string): string[] {
    const convention = this.#conventions.find(({ alias }) => alias.test(specifier));
    const config = convention?.nearest(folder);
    return convention && config
      ? convention.folders.map((one) => join(dirname(config), one, specifier.replace(convention.alias, "")))
      : [];
  }

  /** The nearest file, after those of its references that lie above the folder. */
  #configsFor(folder: string): Config[] {
    const nearest = this.#nearest(folder);
    if (!nearest) return [];
    let family = this.#byFile.get(nearest);
    if (!family) this.#byFile.set(nearest, (family = familyOf(nearest)));
    return [...family.referenced.filter(({ root }) => pathBelow(root, folder) !== undefined), family.own];
  }
}

/** These frameworks generate the tsconfig that holds their aliases, so a fresh clone does not have it. */
const CONVENTIONS = [
  { alias: /^\$lib(?=\/|$)/, configs: ["svelte.config.js", "svelte.config.ts"], folders: ["src/lib"] },
  { alias: /^[~@](?=\/)/, configs: ["nuxt.config.ts", "nuxt.config.js"], folders: ["app", "."] },
  { alias: /^(~~|@@)(?=\/)/, configs: ["nuxt.config.ts", "nuxt.config.js"], folders: ["."] },
];

function familyOf(tsconfig: string): Family {
  const configIn = (file: string): Config => ({ root: dirname(file), options: optionsOf(file, dirname(file), []) });
  const referenced = [read(tsconfig)?.references ?? []].flat().flatMap((reference) => {
    const { path } = (reference ?? {}) as { path?: unknown };
    return (isText(path) ? configAt(resolve(dirname(tsconfig), path)) : undefined) ?? [];
  });
  return { own: configIn(tsconfig), referenced: referenced.map(configIn) };
}

function targetsIn({ baseUrl, paths }: Options, root: string, specifier: string): string[] {
  const matches = Object.entries(paths?.patterns ?? {}).flatMap(([pattern, targets]) => {
    const [head = "", tail] = pattern.split("*");
    if (tail === undefined) return pattern === specifier ? { rank: Infinity, star: "", targets } : [];
    const fits = specifier.startsWith(head) && specifier.slice(head.length).endsWith(tail);
    return fits
      ? { rank: head.length, star: specifier.slice(head.length, specifier.length - tail.length), targets }
      : [];
  });
  const [best] = matches.sort((a, b) => b.rank - a.rank);
  const aliased = [best?.targets]
    .flat()
    .filter(isText)
    .map((target) => {
      const filled = withConfigDir(target, root).replace("*", () => best?.star ?? "");
      return resolve(baseUrl ?? paths?.folder ?? root, filled);
    });
  return baseUrl ? [...aliased, join(baseUrl, specifier)] : aliased;
}

const withConfigDir = (path: string, root: string): string => path.replace("${configDir}", () => root);

function optionsOf(file: string, root: string, heirs: readonly string[]): Options {
  const config = heirs.includes(file) ? undefined : read(file);
  const folder = dirname(file);
  const inherited = [config?.extends]
    .flat()
    .filter(isText)
    .flatMap((name) => baseNamed(name, folder) ?? []);
  const { baseUrl, paths } = config?.compilerOptions ?? {};
  return {
    ...inherited.reduce<Options>((all, base) => ({ ...all, ...optionsOf(base, root, [...heirs, file]) }), {}),
    ...(isText(baseUrl) && { baseUrl: resolve(folder, withConfigDir(baseUrl, root)) }),
    ...(typeof paths === "object" && paths !== null && { paths: { folder, patterns: { ...paths } } }),
  };
}

function baseNamed(name: string, folder: string): string | undefined {
  if (name.startsWith(".") || isAbsolute(name)) return configAt(resolve(folder, name));
  const installed = findUp(folder, [join("node_modules", name), join("node_modules", `${name}.json`)]);
  return installed && configAt(realPath(installed));
}

const configAt = (path: string): string | undefined =>
  [join(path, "tsconfig.json"), path, `${path}.json`].find((candidate) => existsSync(candidate));

const read = (file: string): Tsconfig | undefined => readJsonc(file);
