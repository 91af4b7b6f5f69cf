import { dirname, relative } from "node:path";
import type { HandlerSpec } from "../../catalog/types.ts";
import { attached } from "../attached.ts";
import { importsOf } from "../links/mentions.ts";
import type { Basis, FactAbout, PackageQuestion, SourceFile } from "../source.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  ancestorsOf,
  declaredName,
  isClass,
  isFunction,
  withWrappers,
  type CallNode,
  type ClassNode,
  type FunctionNode,
} from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import { fileFrame, perFile, refTo, type Frame, type Ref } from "../values/frame.ts";
import { constantString } from "../values/resolve.ts";
import { bareHandler, nameOfClass } from "./declared.ts";
import type { Handler } from "./handler.ts";
import { homeMadeTool } from "./home-made.ts";
import { SEARCHES_FOR_REGISTRATIONS, mayRegisterIn } from "./may-register.ts";
import { registeredBy, type Registered } from "./registered.ts";

// A function is a handler if some file of its package passes it to a framework, whatever it is called on the way.

interface HandlerFact extends FactAbout, Omit<Registered, "fn" | "pickedBy"> {
  /** The file that picks it from a table. */
  readonly pickedIn?: string;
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

const factOf = ({ fn: { node, frame }, pickedBy, ...rest }: Registered): HandlerFact => ({
  ...rest,
  ...(pickedBy && { pickedIn: pickedBy.frame.file.path }),
  path: frame.file.path,
  key: functionsByKey(frame.file).keys.get(node) ?? "",
});

/** The snapshot in which the package's search saw that a file registers none of its own functions by flow. */
const cleared = attached<SourceFile, { in?: object; basis?: Basis }>(() => ({}));

const isOwnByFlow = (file: SourceFile, { fn, isInSight }: Registered): boolean => fn.frame.file === file && !isInSight;

export const REGISTRATIONS: PackageQuestion<HandlerFact> = {
  asks: SEARCHES_FOR_REGISTRATIONS,
  answer(file, project) {
    if (!mayRegisterIn(file)) return [];
    const all = registeredBy(fileFrame({ project, fileFrames: new Map(), isHandler: () => false }, file));
    if (!all.some((one) => isOwnByFlow(file, one)))
      Object.assign(cleared(file), { in: project.snapshot?.(), basis: project.basisOf?.(file) });
    return all.filter(({ fn }) => fn.frame.file !== file).map(factOf);
  },
};

const registeredIn = perFile((frame): Registered[] => {
  const { world, file } = frame;
  const byOthers = world.project.factsAbout(file.path, REGISTRATIONS).flatMap((fact) => {
    const node = functionsByKey(file).byKey.get(fact.key);
    return node ? { ...fact, fn: { node, frame } } : [];
  });
  const snapshot = world.project.snapshot?.();
  const isCleared = snapshot !== undefined && cleared(file).in === snapshot;
  if (isCleared) world.project.basisOf?.(file).restOn(cleared(file).basis);
  const mayRegister = !isCleared && mayRegisterIn(file);
  const byItself = (mayRegister ? registeredBy(frame) : []).filter((one) => isOwnByFlow(file, one));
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

/** The calls that pick a function from a table of handlers, such as `handlers[job.name](job.data)`. */
export function callsPicking({ node, frame: { world, file } }: Ref<FunctionNode>): Ref<CallNode>[] {
  const key = functionsByKey(file).keys.get(node);
  const others = world.project
    .factsAbout(file.path, REGISTRATIONS)
    .flatMap(
      (fact) =>
        (fact.key === key &&
          fact.pickedIn &&
          world.project.importFile(file.path, `./${relative(dirname(file.path), fact.pickedIn)}`)) ||
        [],
    );
  return [...new Set([file, ...others])]
    .flatMap((one) => registeredBy(fileFrame(world, one)))
    .flatMap(({ fn, pickedBy }) => (fn.node === node && pickedBy) || []);
}

/** The `name` of `{ name: "refund", handler: RefundHandler }`, which is what a model calls the class. */
function nameInTable({ node, frame }: Ref<ClassNode>): string | undefined {
  const binding = node.id ? bindingOf(frame.file, node.id) : undefined;
  if (!binding) return undefined;
  const own = referencesTo(frame.file, binding).map((use) => ({ node: use, frame }));
  const [name, other] = [...own, ...importsOf(frame, binding.id.name, node)].flatMap((use) => {
    const { parent } = use.node;
    return (parent?.type === "Property" && constantString(refTo(parent.parent, use), ["name"])) || [];
  });
  return other === undefined ? name : undefined;
}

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
      ? (nameInTable(refTo(cls, fn)) ?? nameOfClass(refTo(cls, fn)))
      : declaredName(fn.node);
  const bare = bareHandler(framework, spec, fn, name);
  return isDefinition ? { ...homeMadeTool(fn, bare.declaration, name, refTo(owner, fn)), spec, framework } : bare;
}
