import { stemOf } from "../links/mentions.ts";
import { dottedNames, namesOf, sdksOf } from "../operations/api.ts";
import { codeOf } from "../syntax/comments.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  argumentsOf,
  declaredName,
  isCall,
  isFunction,
  keyName,
  propertyNamed,
  stringOf,
  type ClassNode,
  type FunctionNode,
} from "../syntax/nodes.ts";
import { bindingOf } from "../syntax/scope.ts";
import { exportedValuesIn, exportsOf } from "../values/exports.ts";
import { refTo, type Frame, type Ref } from "../values/frame.ts";
import { INSTANCE } from "../values/origin.ts";
import { constantString, resolve, select } from "../values/resolve.ts";
import { annotationOf } from "../values/variables.ts";
import { SPECS, bareHandler, handlerFunction, methodNamed, nameOfClass } from "./declared.ts";
import type { Handler } from "./handler.ts";

// Handlers that a catalogued SDK finds by their class, decorator, members or types, a directive or their file.

const BY_DIRECTIVE = SPECS.filter(({ spec }) => spec.directive);
const BY_TYPE = SPECS.filter(({ spec }) => spec.parameterType ?? spec.functionType);
const BY_MEMBERS = SPECS.filter(({ spec }) => spec.members);
const BY_FILE = SPECS.filter(({ spec }) => spec.defaultExportOf);
const BY_PATH = SPECS.filter(({ spec }) => spec.exportsOf);

export function handlerOfSubclass(cls: Ref<ClassNode>): Handler | undefined {
  for (const base of cls.node.superClass ? resolve(refTo(cls.node.superClass, cls)) : []) {
    for (const sdk of sdksOf(base)) {
      const spec = sdk.handlers?.find(({ subclass }) => subclass?.of.test(dottedNames(namesOf(base))));
      const fn = spec && methodNamed(cls, new RegExp(`^${spec.subclass?.method}$`));
      const [inputSchema] = fn ? select(cls, [INSTANCE, "schema"]) : [];
      if (fn) return { ...bareHandler(sdk.name, spec, fn, nameOfClass(cls)), inputSchema };
    }
  }
  return undefined;
}

export function handlersByDecorator(cls: Ref<ClassNode>): Handler[] {
  return cls.node.body.body.flatMap((member) => {
    if (member.type !== "MethodDefinition" || !isFunction(member.value)) return [];
    const fn = refTo(member.value, cls);
    return (member.decorators ?? [])
      .flatMap(({ expression }) => resolve(refTo(expression, cls)))
      .flatMap((origin) =>
        SPECS.filter(
          ({ sdk, spec }) => spec.decorator?.test(dottedNames(namesOf(origin))) && sdksOf(origin).includes(sdk),
        ),
      )
      .map(({ sdk, spec }) => bareHandler(sdk.name, spec, fn, keyName(member)));
  });
}

export function handlerByMembers(object: Ref): Handler | undefined {
  const found = BY_MEMBERS.find(({ spec }) => spec.members?.every((name) => propertyNamed(object.node, name)));
  const run = found && propertyNamed(object.node, found.spec.members?.[0] ?? "");
  const fn = run && handlerFunction(refTo(run.value, object));
  if (!fn) return undefined;
  const name = constantString(object, ["name"]) ?? declaredName(object.node);
  return {
    ...bareHandler(found.sdk.name, found.spec, fn, name),
    declaration: refTo(run.key, object),
    definitions: [object],
  };
}

export function handlerByParameterType(fn: Ref<FunctionNode>): Handler | undefined {
  const { parent, params } = fn.node;
  const whole = parent.type === "VariableDeclarator" ? specOfType(refTo(parent.id, fn), "functionType") : undefined;
  if (whole) return bareHandler(whole.sdk.name, whole.spec, fn, declaredName(fn.node));
  for (const [index, parameter] of params.entries()) {
    const found = specOfType(refTo(parameter, fn), "parameterType");
    if (!found) continue;
    // The catalog's slots count on the typed parameter being in its usual place.
    const spec = index === (found.spec.typedParameter ?? 0) ? found.spec : { kind: found.spec.kind };
    return bareHandler(found.sdk.name, spec, fn, declaredName(fn.node));
  }
  return undefined;
}

/** The kind of handler that a name's written type tells of, if the type comes from that SDK. */
function specOfType(declared: Ref, field: "parameterType" | "functionType"): (typeof SPECS)[number] | undefined {
  const type = annotationOf(declared.node);
  if (type?.type !== "TSTypeReference" || type.typeName.type !== "Identifier") return undefined;
  const [{ name }, { file }] = [type.typeName, declared.frame];
  const candidates = BY_TYPE.filter(({ spec }) => spec[field]?.test(name));
  const imported = candidates.length > 0 ? indexOf(file).scopes.get(file.ast)?.get(name) : undefined;
  const sdks = imported ? resolve(refTo(imported.id, declared)).flatMap(sdksOf) : [];
  return candidates.find(({ sdk }) => sdks.includes(sdk));
}

/** Functions that start with a directive such as `"use step"`. */
export function handlersByDirective(frame: Frame): Handler[] {
  return BY_DIRECTIVE.flatMap(({ sdk, spec }) => {
    if (!codeOf(frame.file).includes(spec.directive ?? "")) return [];
    return [...indexOf(frame.file).bodies.keys()].filter(isFunction).flatMap((node) => {
      const [first] = node.body.type === "BlockStatement" ? node.body.body : [];
      const directive = first?.type === "ExpressionStatement" ? stringOf(first.expression) : undefined;
      return directive === spec.directive ? bareHandler(sdk.name, spec, { node, frame }, declaredName(node)) : [];
    });
  });
}

export function handlerOfFile(frame: Frame): Handler | undefined {
  const { world, file } = frame;
  const found = BY_FILE.find(
    ({ sdk, spec }) =>
      spec.defaultExportOf?.test(file.path) &&
      sdk.packages.some(
        (name) =>
          world.project.dependencyOn(file.path, name).folder !== undefined &&
          world.project.mayDependOn(file.path, [name]),
      ),
  );
  if (!found) return undefined;
  const { named, whole } = exportsOf(file);
  const [node] = [...whole, ...(named.get("default") ?? []).flatMap((one) => ("node" in one ? one.node : []))];
  const fn = node && handlerFunction({ node, frame });
  return fn?.frame === frame ? bareHandler(found.sdk.name, found.spec, fn, stemOf(file.path)) : undefined;
}

export function handlersByPath(frame: Frame): Handler[] {
  const found = BY_PATH.find(({ spec }) => spec.exportsOf?.test(frame.file.path));
  // Many programs have `activities` that are no jobs. A route's path is evidence enough, whatever serves it.
  if (!found || (found.spec.kind === "job" && !frame.world.project.mayDependOn(frame.file.path, found.sdk.packages)))
    return [];
  return exportedFunctionsIn(frame).map(({ fn, name }) => bareHandler(found.sdk.name, found.spec, fn, name));
}

/** The `handler` of `verifySignature(handler)`, where the file declares that. */
function namedIn({ node, frame }: Ref): Ref<FunctionNode> | undefined {
  const [first] = isCall(node) ? argumentsOf(node) : [];
  const fn = first?.type === "Identifier" ? handlerFunction({ node: first, frame }) : undefined;
  return fn?.frame === frame ? fn : undefined;
}

/** The file's own functions that it exports by name, however the export is written. */
export function exportedFunctionsIn(frame: Frame): { fn: Ref<FunctionNode>; name: string | undefined }[] {
  return exportedValuesIn(frame.file).flatMap(({ name, node: exported }) => {
    const declaration = exported.type === "Identifier" ? bindingOf(frame.file, exported)?.declaration : exported;
    const node = declaration?.type === "VariableDeclarator" ? declaration.init : declaration;
    const fn =
      name !== "default" && node && (isFunction(node) || isCall(node))
        ? (handlerFunction({ node, frame }) ?? namedIn({ node, frame }))
        : undefined;
    return fn ? { fn, name } : [];
  });
}
