import { TOOL_CALL_WORDS } from "../../catalog/entry-points.ts";
import type { HandlerSpec } from "../../catalog/types.ts";
import { attached } from "../attached.ts";
import type { FactAbout, PackageQuestion, SourceFile, TextSearch } from "../source.ts";
import { indexOf } from "../syntax/file-index.ts";
import { ancestorsOf, declaredName, isClass, isFunction, withWrappers, type FunctionNode } from "../syntax/nodes.ts";
import { fileFrame, perFile, refTo, type Frame, type Ref } from "../values/frame.ts";
import { SPECS, bareHandler, nameOfClass } from "./declared.ts";
import type { Handler } from "./handler.ts";
import { homeMadeTool } from "./home-made.ts";
import { registeredBy, type Registered } from "./registered.ts";

// A function is a handler if some file of its package passes it to a framework, whatever it is called on the way.

interface HandlerFact extends FactAbout, Omit<Registered, "fn"> {
  /** See `functionsByKey`. */
  readonly key: string;
}

/** Names each function by what it is declared in, so that an unsaved edit above it does not lose it. */
const functionsByKey = attached((file: SourceFile) => {
  const [byKey, keys, counts] = [
    new Map<string, FunctionNode>(),
    new Map<FunctionNode, string>(),
    new Map<string, number>(),
  ];
  for (const fn of [...indexOf(file).bodies.keys()].filter(isFunction)) {
    const names = [fn, ...ancestorsOf(fn)].flatMap((node) => declaredName(node) ?? []).join(" ");
    counts.set(names, (counts.get(names) ?? 0) + 1);
    const key = `${names} ${counts.get(names)}`;
    byKey.set(key, fn);
    keys.set(fn, key);
  }
  return { byKey, keys };
});

const factOf = ({ fn: { node, frame }, ...rest }: Registered): HandlerFact => ({
  ...rest,
  path: frame.file.path,
  key: functionsByKey(frame.file).keys.get(node) ?? "",
});

const wordsOf = (text: string): string[] => text.match(/\w{2,}/g) ?? [];

/** A definition whose name, description and function are all written out is one handler's, and leads to no other. */
const NOT_WRITTEN_OUT =
  /\b(execute|run|fn|func|handleMessage|eachMessage)\s*([,}]|:(?!\s*(async\b|function\b|\(|\w+\s*=>)))|\b(description|name|id)\s*([,}]|:(?!\s*(["']|`[^`$]*`|z\.)))|[{,]\s*\.\.\.\w/;

function searchesFor({ sdk, spec }: (typeof SPECS)[number]): TextSearch[] {
  if (!spec.call || spec.methodAt || (spec.kind !== "tool" && spec.kind !== "job")) return [];
  const words = wordsOf(spec.call.source);
  const pattern = new RegExp(`(${words.join("|")})\\s*[(<]`);
  const isInDefinition = spec.kind === "tool" && spec.at?.startsWith("0.") === true;
  const patterns = isInDefinition ? [pattern, NOT_WRITTEN_OUT] : [pattern];
  const byImport = sdk.packages.map((name) => ({ words: [...wordsOf(name), ...wordsOf(spec.at ?? "")], patterns }));
  return spec.distinctive
    ? [...byImport, { words: words.slice(-1), patterns: [new RegExp(`\\.${pattern.source}`)] }]
    : byImport;
}

const REGISTRATIONS: PackageQuestion<HandlerFact> = {
  asks: [
    ...SPECS.flatMap(searchesFor),
    ...["inputSchema", "parameters"].map((schema) => ({ words: ["execute", schema], patterns: [NOT_WRITTEN_OUT] })),
    ...TOOL_CALL_WORDS.map((word) => ({ words: [word], patterns: [/[a-z]_?[nN]ame\b|\.name\b|\bname\s*[,}:]/] })),
  ],
  answer: (file, project) =>
    registeredBy(fileFrame({ project, fileFrames: new Map(), isHandler: () => false }, file))
      .filter(({ fn }) => fn.frame.file !== file)
      .map(factOf),
};

const registeredIn = perFile((frame): Registered[] => {
  const { world, file } = frame;
  const byOthers = world.project.factsAbout(file.path, REGISTRATIONS).flatMap((fact) => {
    const node = functionsByKey(file).byKey.get(fact.key);
    return node ? { ...fact, fn: { node, frame } } : [];
  });
  const mayRegister = REGISTRATIONS.asks.some(
    ({ words, patterns = [] }) =>
      words.every((word) => file.text.includes(word)) && patterns.every((one) => one.test(file.text)),
  );
  const byItself = (mayRegister ? registeredBy(frame) : []).filter(
    ({ fn, isInSight }) => fn.frame.file === file && !isInSight,
  );
  return [...byItself.map((one) => ({ ...one, fn: { node: one.fn.node, frame } })), ...byOthers];
});

/** The handlers of a file that reach their framework through a factory, a table, a base class or a loop. */
export const handlersByFlow = (frame: Frame): Handler[] =>
  registeredIn(frame)
    .filter(({ isInSight }) => !isInSight)
    .map(({ fn, framework, spec }) => describe(fn, framework, spec));

/** The functions of a file that another file names in a registration, and answers for. */
export const registeredElsewhere = (frame: Frame): Handler[] =>
  registeredIn(frame)
    .filter(({ isInSight }) => isInSight)
    .map(({ fn, framework, spec }) => describe(fn, framework, spec));

function describe(fn: Ref<FunctionNode>, framework: string | undefined, spec: HandlerSpec): Handler {
  const { parent } = withWrappers(fn.node);
  const owner = parent?.type === "Property" ? parent.parent : undefined;
  // In a table of tools, each member is one.
  const isDefinition =
    owner?.type === "ObjectExpression" &&
    owner.properties.some((entry) => entry.type === "Property" && /^(Template)?Literal$/.test(entry.value.type));
  const cls = parent?.parent?.parent;
  const name = isDefinition
    ? declaredName(owner)
    : cls && isClass(cls)
      ? nameOfClass(refTo(cls, fn))
      : declaredName(fn.node);
  const bare = bareHandler(framework, spec, fn, name);
  return isDefinition ? { ...homeMadeTool(fn, bare.declaration, name, refTo(owner, fn)), spec, framework } : bare;
}
