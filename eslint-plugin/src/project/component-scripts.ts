import type { Script } from "../analysis/source.ts";

// Finds the scripts of a Vue, Svelte or Astro file. The markup is only read far enough to tell what is no script.

const ATTRIBUTES = String.raw`((?:"[^"]*"|'[^']*'|[^'"<>])*)`;
const TEXT = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\x60(?:\\[^]|[^\x60\\])*\x60`;
const COMMENT = String.raw`<!--[^]*?(?:-->|$)`;

/** At the top of a Vue file, each tag starts a block. */
const VUE_BLOCK = new RegExp(`${COMMENT}|<([a-z][\\w-]*)(?=[\\s/>])${ATTRIBUTES}>`, "gi");
/** Elsewhere a script may follow any markup, but not lie in a quoted value. */
const SCRIPT_IN_MARKUP = new RegExp(
  `${COMMENT}|\\{\\s*(?:@html\\s*)?(?:${TEXT})|\\w=(?:"[^"]*"|'[^']*')|<(script|style|textarea|svelte:head)(?=[\\s/>])${ATTRIBUTES}>`,
  "g",
);
const TEMPLATE_TAG = new RegExp(`${COMMENT}|<(/?)template(?=[\\s/>])${ATTRIBUTES}>`, "g");
const FRONTMATTER = /^(\s*(?:<!--[^]*?-->\s*)*---)([^]*?\n)[ \t]*---/;
const SCRIPT_TYPE = /^(module|(text|application)\/(java|type|ecma)script)$/i;

/** In the order of the text. */
export function scriptsIn(path: string, text: string): Script[] {
  const [isVue, isAstro] = [/\.vue$/i.test(path), /\.astro$/i.test(path)];
  const [scripts, unclosed]: [Script[], Set<string>] = [[], new Set()];
  const tags = new RegExp(isVue ? VUE_BLOCK : SCRIPT_IN_MARKUP);
  const [whole, fence = "", code = ""] = (isAstro && FRONTMATTER.exec(text)) || [];
  if (whole) scripts.push({ start: fence.length, end: fence.length + code.length, language: "ts" });
  else if (isAstro && /^\s*---/.test(text))
    return [{ start: text.indexOf("---") + 3, end: text.length, language: "ts" }];
  tags.lastIndex = whole?.length ?? 0;

  for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
    const [, name, attributes = ""] = tag;
    if (name === undefined || attributes.endsWith("/")) continue;
    const start = tags.lastIndex;
    const end = unclosed.has(name) ? undefined : name === "template" ? endOfTemplate(text, start) : endOfElement(text, name, start);
    if (end === undefined) unclosed.add(name);
    // Markup that is never closed must not hide the scripts after it.
    tags.lastIndex = end ?? (name === "script" ? text.length : start);
    const type = valueOf(attributes, "type");
    if (name !== "script" || (type !== undefined && !SCRIPT_TYPE.test(type))) continue;
    const language = valueOf(attributes, "lang") ?? (isAstro || /typescript/i.test(type ?? "") ? "ts" : "js");
    const script = { start, end: end ?? text.length, language: LONG_NAMES.get(language) ?? language };
    if (text.slice(start, script.end).trim() !== "") scripts.push(script);
  }
  return scripts;
}

const LONG_NAMES = new Map([
  ["javascript", "js"],
  ["typescript", "ts"],
]);

function valueOf(attributes: string, wanted: string): string | undefined {
  const all = [...attributes.matchAll(/([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))/g)];
  const found = all.find(([, name]) => name === wanted);
  return found && (found[2] ?? found[3] ?? found[4]);
}

function endOfElement(text: string, name: string, start: number): number | undefined {
  const closing = new RegExp(`</${name}\\s*>`, "g");
  closing.lastIndex = start;
  return closing.exec(text)?.index;
}

function endOfTemplate(text: string, start: number): number | undefined {
  const tags = new RegExp(TEMPLATE_TAG);
  tags.lastIndex = start;
  let depth = 1;
  for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
    const [, slash, attributes] = tag;
    if (attributes !== undefined && !attributes.endsWith("/")) depth += slash ? -1 : 1;
    if (depth === 0) return tag.index;
  }
  return undefined;
}
