// An expression of the program, rewritten so that a new module in its folder can hold it.
import { dirname } from "node:path";
import { applyEdits } from "../../check/edits.ts";
import { accessPath, startOf, variablesIn, walk } from "../../analysis/syntax/nodes.ts";
import type { Identifier, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, writesTo } from "../../analysis/syntax/scope.ts";
import { fileFrame, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { importedFile } from "../../analysis/values/modules.ts";
import { namesIn } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { requiredModule } from "../../fixes/edit/imports.ts";
import { stringLiteral, styleOf, type Style } from "../../fixes/edit/style.ts";
import { codeAt, sourcesOf, type Source } from "./settings.ts";
import { isQuiet } from "./start-up.ts";

export interface Portable {
  readonly code: string;
  /** Statements, with no semicolon. */
  readonly imports: readonly string[];
}

const MAX_DEPTH = 6;
/** The names that the new module has for itself. */
const TAKEN =
  /^(pg|Pool|Redis|createClient|configure|(postgres|redis|file)Store|homedir|join|connect|client|made|query|call)$/;

/** The expression itself where that can be done, since it has the defaults. Else the variables that it reads. */
export function portable(option: string, ref: Ref, beside: Frame): Portable | undefined {
  const exact = copied(ref, beside, 0);
  if (exact || /^(ssl|tls)$/.test(option)) return exact;
  const style = styleOf(beside.file);
  const parts = sourcesOf(ref).map((source) => codeOfSource(source, style));
  if (parts.length === 0 || parts.includes(undefined)) return undefined;
  // A literal beside others is a last resort. If it comes first, the order in which they are tried was lost.
  if (parts.length > 1 && !parts[0]?.startsWith("process.")) return undefined;
  // Nothing after a literal is ever used.
  const code = parts.slice(0, parts.findIndex((part) => !part?.startsWith("process.")) + 1 || undefined).join(" ?? ");
  return { code: /^(port|db)$/.test(option) ? `Number(${code})` : code, imports: [] };
}

function codeOfSource(source: Source, style: Style): string | undefined {
  if ("variable" in source) return /^\w+$/.test(source.variable) ? `process.env.${source.variable}` : undefined;
  return "text" in source ? stringLiteral(source.text, style) : undefined;
}

function copied(ref: Ref, beside: Frame, depth: number): Portable | undefined {
  const { node, frame } = ref;
  if (depth > MAX_DEPTH || !canMove(ref, beside)) return undefined;
  const imports: string[] = [];
  const edits = [];
  for (const id of variablesIn(node).filter((one) => bindingOf(frame.file, one))) {
    const value = importOf(refTo(id, ref), beside) ?? valueOfVariable(refTo(id, ref), beside, depth);
    if (!value) return undefined;
    imports.push(...value.imports);
    const start = startOf(id) - startOf(node);
    const isShorthand = id !== node && id.parent.type === "Property" && id.parent.shorthand;
    const needsBrackets = id !== node && !/^[\w$.!]+$|^new URL\([^()]*\)$/.test(value.code);
    const code = needsBrackets ? `(${value.code})` : value.code;
    edits.push({ start, end: start + id.name.length, text: isShorthand ? `${id.name}: ${code}` : code });
  }
  return { code: applyEdits(codeAt(ref), edits), imports };
}

/** Not if it needs its function, its folder or a language that the new module lacks. */
function canMove({ node, frame }: Ref, beside: Frame): boolean {
  const isNear = dirname(frame.file.path) === dirname(beside.file.path);
  let isFree = true;
  walk(node, (inner) => {
    const required = requiredModule(inner);
    if (/^(This|Await|Yield|Function|ArrowFunction)Expression$/.test(inner.type)) isFree = false;
    if (inner.type.startsWith("TS") && !styleOf(beside.file).isTypeScript) isFree = false;
    if (inner.type === "TSTypeReference") isFree = false;
    if ((inner.type === "MetaProperty" || accessPath(inner)?.names[0] === "__dirname") && !isNear) isFree = false;
    if (required !== undefined && !(isNear && isHarmless(frame, required))) isFree = false;
    return isFree;
  });
  return isFree;
}

function isHarmless(frame: Frame, specifier: string): boolean {
  const file = importedFile(frame, specifier);
  return !file || isQuiet(fileFrame(frame.world, file));
}

function importOf({ node, frame }: Ref<Identifier>, beside: Frame): Portable | undefined {
  const specifier = bindingOf(frame.file, node)?.declaration;
  const statement: Node | undefined = specifier?.parent;
  if (!specifier || statement?.type !== "ImportDeclaration" || TAKEN.test(node.name)) return undefined;
  const isNear = dirname(frame.file.path) === dirname(beside.file.path) || !statement.source.value.startsWith(".");
  if (!isNear || styleOf(beside.file).isCommonJs || !isHarmless(frame, statement.source.value)) return undefined;
  const written = codeAt({ node: specifier, frame });
  const names = specifier.type === "ImportSpecifier" ? `{ ${written} }` : written;
  return { code: node.name, imports: [`import ${names} from ${statement.source.raw}`] };
}

/** What the variable was given: one step back, to a declaration or to a caller's argument. */
function valueOfVariable(ref: Ref<Identifier>, beside: Frame, depth: number): Portable | undefined {
  const binding = bindingOf(ref.frame.file, ref.node);
  // An object that is filled afterwards is not what it was given.
  if (!binding || writesTo(ref.frame.file, binding).length > 0) return undefined;
  const [origin, ...others] = resolve(ref, [], { until: ({ node }) => node !== ref.node });
  if (origin?.kind !== "expression" || others.length > 0 || origin.path.length !== namesIn(origin.path).length)
    return undefined;
  const whole = copied(origin.ref, beside, depth + 1);
  const members = namesIn(origin.path).map((name) => `.${name}`);
  if (!whole || members.length === 0) return whole;
  return /^(new )?[\w$.]+(\([^()]*\))?$/.test(whole.code) && /^(\.[a-z_$][\w$]*)+$/i.test(members.join(""))
    ? { ...whole, code: whole.code + members.join("") }
    : undefined;
}
