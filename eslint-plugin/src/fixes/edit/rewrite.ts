import type { SourceFile } from "../../analysis/source.ts";
import { statementAround } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  ancestorsOf,
  endOf,
  functionAround,
  isFunction,
  isLoop,
  namesVariable,
  startOf,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { lookup, mentionsIn } from "../../analysis/syntax/scope.ts";
import { fileFrame, type Frame } from "../../analysis/values/frame.ts";
import { isOlder } from "../../analysis/versions.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { DENO_FUNCTION } from "../../catalog/platform.ts";
import { capitalised } from "../../catalog/words.ts";
import { unsafeBecause, type Description, type FileEdits, type Repair, type TextEdit } from "../fix.ts";
import { refuse, type Refusal } from "../refusals.ts";
import { addImports, importsFrom } from "./imports.ts";
import { withIndents } from "./indents.ts";
import { runtimeNeed } from "./set-up.ts";
import {
  LONGEST_LINE,
  endOfQuietLine,
  indentAt,
  isIdentifierName,
  lineStart,
  stringLiteral,
  styleOf,
} from "./style.ts";
import type { Style } from "./style.ts";
import { isHarmless } from "./harmless.ts";
import { removeUnused } from "./unused.ts";

/** Thrown where a step finds that no sound fix exists. `attempt` turns it into a refusal. */
class NoSoundFix extends Error {
  constructor(readonly reason: Refusal) {
    super(reason);
  }
}

export function need(condition: unknown, reason: Refusal): asserts condition {
  if (!condition) throw new NoSoundFix(reason);
}

/** Runs `write` on a fresh rewrite of the frame's file, and gives its fix, or the reason of the first `need` that fails. */
export function attempt(frame: Frame, write: (rewrite: Rewrite) => Description): Repair {
  try {
    const parts = new Map<SourceFile, Rewrite>();
    const { unsafe, ...description } = write(new Rewrite(frame, parts));
    const rewrites = [...parts.values()];
    const needs = [...new Set(rewrites.flatMap((one) => [...one.needs]))];
    const risks = unsafeBecause(unsafe, ...rewrites.flatMap((one) => [...one.risks]), ...needs);
    const files = rewrites.toReversed().flatMap((one) => one.finish());
    return { fixes: [{ ...description, ...risks, ...(needs.length > 0 && { needs }), files }] };
  } catch (error) {
    if (error instanceof NoSoundFix) return refuse(error.reason);
    throw error;
  }
}

const RESERVED =
  /^(arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void|while|with|yield)$/;
const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`|\/\/[^\r\n]*|\/\*[^]*?\*\//g;

/** One fix's edits to one file, as they are collected. It keeps comments, imports each name once and shadows nothing. */
export class Rewrite {
  readonly file: SourceFile;
  readonly style: Style;
  /** See `Fix`. Any of them makes the fix unsafe. */
  readonly needs = new Set<string>();
  /** What a step on the way has had to assume. */
  readonly risks = new Set<string>();
  private readonly edits: Edit[] = [];
  private readonly dropped: Node[] = [];
  private readonly imports = new Map<string, Map<string, string>>();
  private readonly typeNames = new Set<string>();
  private readonly takenNames = new Set<string>();
  /** Modules that are loaded for what they do. */
  private readonly loaded = new Set<string>();
  /** The ranges whose later lines move one level to the right. */
  private readonly indented: (readonly [number, number])[] = [];
  /** What this fix has done, by the node that it was done to. */
  private readonly done: (readonly [what: string, node: Node, made?: string])[] = [];

  readonly frame: Frame;

  constructor(
    { world, file }: Frame,
    private readonly parts: Map<SourceFile, Rewrite>,
  ) {
    this.frame = fileFrame(world, file);
    this.file = file;
    this.style = styleOf(file);
    parts.set(file, this);
  }

  /** The same fix's rewrite of the file that holds `place`. */
  at({ frame }: { frame: Frame }): Rewrite {
    return this.parts.get(frame.file) ?? new Rewrite(frame, this.parts);
  }

  /** Makes the edits, or if one of their needs fails, none of them. */
  tryTo(write: () => void): boolean {
    const undos = [...this.parts.values()].map((part) => part.snapshot());
    const files = new Set(this.parts.keys());
    try {
      write();
      return true;
    } catch (error) {
      if (!(error instanceof NoSoundFix)) throw error;
      for (const undo of undos) undo();
      for (const file of this.parts.keys()) if (!files.has(file)) this.parts.delete(file);
      return false;
    }
  }

  private snapshot(): () => void {
    const lists = [this.edits, this.dropped, this.indented, this.done].map((list) => [list, list.length] as const);
    const sets = [this.needs, this.risks, this.loaded].map((set) => [set, new Set(set)] as const);
    const imports = [...this.imports].map(([module, names]) => [module, new Map(names)] as const);
    return () => {
      for (const [list, length] of lists) list.length = length;
      for (const [set, before] of sets) for (const one of set) if (!before.has(one)) set.delete(one);
      this.imports.clear();
      for (const [module, names] of imports) this.imports.set(module, names);
    };
  }

  /** Whether this fix has not yet done `what` to the node. Several ways may lead to one place. */
  isFirst(what: string, node: Node): boolean {
    const isDone = [...this.parts.values()].some(({ done }) => done.some((one) => one[0] === what && one[1] === node));
    if (!isDone) this.done.push([what, node]);
    return !isDone;
  }

  /** What `make` gave when this fix first asked for `what` at the node. */
  once(what: string, node: Node, make: () => string): string {
    const made = this.done.find((one) => one[0] === what && one[1] === node)?.[2] ?? make();
    this.done.push([what, node, made]);
    return made;
  }

  /** The name, with a number if this fix has given it before in the same function. */
  numbered(name: string, near: Node): string {
    const fn = functionAround(near) ?? this.file.ast;
    let count = 1;
    while (!this.isFirst(`${name} ${count}`, fn)) count++;
    return count > 1 ? `${name} #${count}` : name;
  }

  source(node: Node): string {
    // A declared name's range takes in its type.
    return node.type === "Identifier" ? node.name : this.file.text.slice(startOf(node), endOf(node));
  }

  string(value: string): string {
    return stringLiteral(value, this.style);
  }

  indentOf(node: Node): string {
    return indentAt(this.file.text, startOf(node));
  }

  insert(at: number, text: string): void {
    this.edits.push({ start: at, end: at, text });
  }

  /** Ends a block that this fix opens at `opening`. With no semicolons, a call in the block may end at the same place. */
  close(opening: number, at: number, text: string): void {
    this.edits.push({ start: at, end: at, text, opening });
  }

  /** Replaces code that has been copied elsewhere, comments and all. */
  moveOut(node: Node, text: string): void {
    this.edits.push({ start: startOf(node), end: endOf(node), text });
  }

  /** Replaces a range. Its comments move to just after the new text's first opening bracket, or after the text. */
  replaceRange(start: number, end: number, text: string): void {
    this.edits.push(this.keepingComments({ start, end, text }));
  }

  /** Replaces an expression, and later removes the declarations that only it used. */
  replace(node: Node, text: string): void {
    const { parent } = node;
    const isShorthand = parent?.type === "Property" && parent.shorthand && parent.value === node;
    this.replaceRange(startOf(node), endOf(node), isShorthand ? `${this.source(node)}: ${text}` : text);
    this.drop(node);
  }

  /** Notes that the code of `node` is gone. */
  drop(node: Node): void {
    this.dropped.push(node);
  }

  wrap(node: Node, before: string, after: string): void {
    this.insert(startOf(node), before);
    this.insert(endOf(node), after);
  }

  /** The same, but starts a new line for it, one level further in. */
  wrapOnNextLine(node: Node, before: string, after: string): void {
    const { newline, indent } = this.style;
    const start =
      startOf(node) -
      (/[ \t]*$/.exec(this.file.text.slice(lineStart(this.file.text, startOf(node)), startOf(node)))?.[0].length ?? 0);
    if (start === lineStart(this.file.text, start)) return this.wrap(node, before, after);
    this.edits.push({ start, end: startOf(node), text: newline + this.indentOf(node) + indent + before });
    this.indent(startOf(node), endOf(node));
    this.insert(endOf(node), after);
  }

  /** Moves the lines that begin inside a range one level to the right. */
  indent(start: number, end: number): void {
    this.indented.push([start, end]);
  }

  /** The statement that holds `node`, provided that running it always evaluates `node`, once. */
  statementRunning(node: Node): Node {
    const statement = statementAround(node);
    let child = node;
    for (const parent of node === statement ? [] : ancestorsOf(node, statement.parent)) {
      const isBranch =
        (parent.type === "IfStatement" || parent.type === "ConditionalExpression") && child !== parent.test;
      need(
        !isBranch &&
          !isFunction(parent) &&
          !isLoop(parent) &&
          !(parent.type === "LogicalExpression" && child === parent.right),
        "conditional",
      );
      child = parent;
    }
    return statement;
  }

  addBefore(statement: Node, code: string): void {
    const added = this.statementCode(code, statement);
    // With no semicolon between them, such a line would continue the one before it.
    const continues = /[([`+\-/<]/.test(this.file.text.charAt(startOf(statement))) && !/[;}]$/.test(added);
    this.insert(startOf(statement), added + (continues ? ";" : "") + this.style.newline + this.indentOf(statement));
  }

  addAfter(statement: Node, code: string): void {
    const at = endOfQuietLine(this.file.text, endOf(statement)) ?? endOf(statement);
    this.insert(at, `${this.style.newline}${this.indentOf(statement)}${this.statementCode(code, statement)}`);
  }

  /** An `if (…) throw …` gets a block where it is long, or where all the file's have one. */
  private statementCode(code: string, beside: Node): string {
    const { newline, indent, semicolon, bracesIfs } = this.style;
    const outer = this.indentOf(beside);
    if (/^if \(.*\) \{\r?\n/.test(code)) return code;
    const [, test, exit] =
      outer.length + code.length < LONGEST_LINE && !bracesIfs
        ? []
        : (/^(if \(.*?\)) ((?:throw |return |[\w$.]+\.error\().*)$/.exec(code) ?? []);
    return exit ? `${test} {${newline}${outer}${indent}${exit}${semicolon}${newline}${outer}}` : code + semicolon;
  }

  /** Adds an entry at the end of an object literal or pattern. */
  addEntry(object: Node, entry: string): void {
    need(object.type === "ObjectExpression" || object.type === "ObjectPattern", "unseenOptions");
    const last = object.properties.at(-1);
    need(last?.type !== "RestElement", "restPattern");
    if (!last) return this.insert(startOf(object) + 1, ` ${entry} `);
    const isOnOwnLine = this.file.text.slice(startOf(object), startOf(last)).includes("\n");
    const comma = /^\s*,/.exec(this.file.text.slice(endOf(last), endOf(object)));
    const lineEnd = isOnOwnLine ? endOfQuietLine(this.file.text, endOf(last) + (comma?.[0].length ?? 0)) : undefined;
    if (lineEnd === undefined) return this.insert(endOf(last), `, ${entry}`);
    if (!comma) this.insert(endOf(last), ",");
    this.insert(lineEnd, `${this.style.newline}${this.indentOf(last)}${entry}${comma ? "," : ""}`);
  }

  /** A name for a new variable at `near`, which hides nothing and which nothing hides. `region` is its scope. */
  freshName(wanted: string, near: Node, region: Node = functionAround(near) ?? this.file.ast): string {
    const base = isIdentifierName(wanted) && !RESERVED.test(wanted) ? wanted : "value";
    const isTaken = (name: string): boolean =>
      this.takenNames.has(name) ||
      lookup(this.file, name, near) !== undefined ||
      mentionsIn(this.file, name, region).length > 0;
    let name = base;
    for (let count = 2; isTaken(name); count++) name = `${base}${count}`;
    this.takenNames.add(name);
    return name;
  }

  /** A name for a parameter of a new callback around `code`. */
  localName(wanted: string, code: Node): string {
    const isUsed = (name: string): boolean => mentionsIn(this.file, name, code).some((id) => namesVariable(id));
    return [wanted, "key", "stepKey"].find((name) => !isUsed(name)) ?? this.freshName(wanted, code);
  }

  importForEffect(module: string): void {
    this.loaded.add(module);
  }

  /** The name by which code at `near` can use an export, which is imported if it is not yet. */
  imported(name: string, near: Node, module = RUNTIME_PACKAGE): string {
    const present = importsFrom(this.file, module).find(
      (entry) => entry.name === name && lookup(this.file, entry.local.name, near)?.id === entry.local,
    );
    if (present) return present.local.name;
    if (module.startsWith(RUNTIME_PACKAGE)) this.needRuntime();
    const names = this.imports.get(module) ?? new Map<string, string>();
    const isFree =
      !indexOf(this.file).identifiers.has(name) && !indexOf(this.file).types.has(name) && !this.takenNames.has(name);
    const prefix = module === RUNTIME_PACKAGE ? "surefoot" : "imported";
    const local = names.get(name) ?? this.freshName(isFree ? name : prefix + capitalised(name), this.file.ast);
    this.imports.set(module, names.set(name, local));
    return local;
  }

  importedType(name: string, near: Node): string {
    const local = this.imported(name, near);
    this.typeNames.add(name);
    return local;
  }

  finish(): FileEdits[] {
    if (this.edits.length === 0) return [];
    const inserted = this.edits
      .map(({ text }) => text.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$]+:|(?<!\.)\.[\w$]+/g, " "))
      .join(" ");
    const words = new Set(inserted.match(/[\p{ID_Continue}$]+/gu));
    const removals = removeUnused(
      this.file,
      this.dropped,
      (name) => words.has(name),
      (node) => isHarmless({ node, frame: this.frame }),
    );
    const additions = [...this.imports].map(([module, names]) => addImports(this.file, module, names, this.typeNames));
    additions.push(...[...this.loaded].map((module) => addImports(this.file, module, new Map(), this.typeNames)));
    const only = (isImport: boolean): TextEdit[] =>
      removals.flatMap(({ start, end, text, isImport: is }) =>
        is === isImport ? this.keepingComments({ start, end, text }) : [],
      );
    const [edits, importEdits] = [
      inOrder(withIndents(this.file, this.style, [...this.edits, ...only(false)], this.indented)),
      inOrder([...additions, ...only(true)]),
    ];
    need(
      inOrder([...edits, ...importEdits]).every((edit, at, all) => at === 0 || (all[at - 1]?.end ?? 0) <= edit.start),
      "overlap",
    );
    need(!edits.some((edit) => partsFromDirective(this.file, edit)), "directive");
    const [script, ...otherScripts] = this.file.scripts ?? [];
    const isInScript = ({ start, end }: TextEdit): boolean => !script || (script.start <= start && end <= script.end);
    // Each script has a scope and a language of its own, which one tree does not tell apart.
    need(otherScripts.length === 0 && [...edits, ...importEdits].every(isInScript), "component");
    return [{ file: { path: this.file.path, text: this.file.text }, edits, importEdits }];
  }

  /** Notes that the fixed code needs a newer release of a package than the program has. */
  needVersion(name: string, wanted: string): void {
    const present = this.frame.world.project.versionOf(this.file.path, name);
    if (isOlder(present, wanted))
      this.needs.add(`${name} ${present} may ignore the key: upgrade it to ${wanted} or later.`);
  }

  private needRuntime(): void {
    const [{ project }, { path }] = [this.frame.world, this.file];
    need(!DENO_FUNCTION.test(path) || project.mapImport(path, RUNTIME_PACKAGE) !== RUNTIME_PACKAGE, "denoFunction");
    const missing = runtimeNeed(project.dependencyOn(path, RUNTIME_PACKAGE));
    if (missing) this.needs.add(missing);
  }

  private keepingComments({ start, end, text }: TextEdit): TextEdit {
    const { newline } = this.style;
    const comments = (this.file.text.slice(start, end).match(STRING_OR_COMMENT) ?? [])
      .filter((token) => token.startsWith("/"))
      .map((comment) =>
        comment.startsWith("//") ? `${comment}${newline}${indentAt(this.file.text, start)}` : `${comment} `,
      );
    // Before the text, a line break after `return` would end the statement.
    const at = text.startsWith("throw ") ? 0 : text.indexOf("(") + 1 || text.length;
    return { start, end, text: text.slice(0, at) + comments.join("") + text.slice(at) };
  }
}

/** Whether an edit breaks the line for which the comment above it silences the compiler. */
function partsFromDirective({ text }: SourceFile, edit: TextEdit): boolean {
  const lineStart = text.lastIndexOf("\n", edit.start - 1);
  const above = lineStart > 0 ? text.slice(text.lastIndexOf("\n", lineStart - 1) + 1, lineStart) : "";
  const pushesCodeDown = edit.text.includes("\n") && !/^[^\S\n]*(\n|$)/.test(text.slice(edit.end, edit.end + 80));
  return pushesCodeDown && /^\s*\/[/*]\s*@ts-(expect-error|ignore)/.test(above);
}

interface Edit extends TextEdit {
  /** Where the block starts that this edit closes. */
  readonly opening?: number;
}

/** At one place, insertions keep the order in which they were made, and blocks are closed last, from the inside out. */
const inOrder = (edits: Edit[]): TextEdit[] =>
  edits
    .sort((a, b) => a.start - b.start || a.end - b.end || (b.opening ?? b.end + 1) - (a.opening ?? a.end + 1))
    .map(({ start, end, text }) => ({ start, end, text }));
