// Ways in which a function reaches a framework, under names that say nothing of tools.
import { asFunctions, IMPORTS, using } from "./parts.ts";

const MCP = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\nconst server = new McpServer({ name: "desk" });`;
const AS_TEXT = (value) => `({ content: [{ type: "text", text: JSON.stringify(${value}) }] })`;
const OTHERS = ["a", "b", "c", "d"];
const others = (shape) => OTHERS.map(shape).join(", ");

/** `files` is given the head and the body of the function that holds the fault. */
const wiring =
  (files) =>
  ({ setup, methods, body }) => ({
    "desk.ts": `${setup}\n${asFunctions(methods)}`,
    ...files(`${IMPORTS}\nimport * as desk from "./desk.js";`, `{\n${using(body, "desk")}\n}`),
  });

export const REGISTRATION_WIRINGS = {
  "a table that a loop registers": wiring((head, work) => ({
    "skills.ts": `${head}\nexport const SKILLS = [${others((name) => `{ label: "${name}", perform: async () => 1 }`)},
{ label: "handle_case", about: "Handles the case.", perform: async ({ id, text }) => ${work} }];`,
    "server.ts": `${MCP}\nimport { SKILLS } from "./skills.js";
for (const skill of SKILLS) server.registerTool(skill.label, { description: skill.about }, async (input) => ${AS_TEXT("await skill.perform(input)")});`,
  })),

  "a table that is handed to a function, entry by entry": wiring((head, work) => ({
    "skills.ts": `${head}\nexport const SKILLS = [${others((name) => `{ label: "${name}", run: async () => 1 }`)},
{ label: "handle_case", run: async ({ id, text }) => ${work} }];`,
    "offer.ts": `${MCP}\nexport function offer(skill) { server.registerTool(skill.label, {}, async (input) => ${AS_TEXT("await skill.run(input)")}); }`,
    "server.ts": `import { offer } from "./offer.js";\nimport { SKILLS } from "./skills.js";\nSKILLS.forEach(offer);`,
  })),

  "a table of classes, one of which each call makes": wiring((head, work) => ({
    "case.ts": `${head}\nexport class Case { async run({ id, text }) ${work} }\nexport class Other { run() {} }`,
    "server.ts": `${MCP}\nimport { Case, Other } from "./case.js";
const serve = (skill) => async (input) => { const worker = new skill.kind(); return ${AS_TEXT("await worker.run(input)")}; };
const offer = (skill) => server.registerTool(skill.label, {}, serve(skill));
[{ label: "handle_case", kind: Case }, { label: "other", kind: Other }].map(offer);`,
  })),

  "a table that is folded into an object": wiring((head, work) => ({
    "skills.ts": `${head}\nexport const SKILLS = [${others((name) => `{ label: "${name}", go() {} }`)}, { label: "handle_case", go: async ({ id, text }) => ${work} }];`,
    "agent.ts": `${IMPORTS}\nimport { SKILLS } from "./skills.js";
export const tools = SKILLS.reduce((all, one) => ({ ...all, [one.label]: tool({ inputSchema: z.any(), execute: one.go }) }), {});`,
  })),

  "a factory with places for names": wiring((head, work) => ({
    "make.ts": `${IMPORTS}\nexport const skill = (about, shape, perform) => tool({ description: about, inputSchema: shape, execute: perform });`,
    "skills.ts": `${head}\nimport { skill } from "./make.js";\nexport const handleCase = skill("Handles the case.", z.object({}), async ({ id, text }) => ${work});`,
  })),

  "a factory that wraps the function": wiring((head, work) => ({
    "make.ts": `${IMPORTS}\nexport function skill({ about, shape, perform }) {
return tool({ description: about, inputSchema: shape, execute: async (input) => { console.error(about); return perform({ at: 0 }, input); } });\n}`,
    "skills.ts": `${head}\nimport { skill } from "./make.js";
export const handleCase = skill({ about: "Handles the case.", shape: z.object({}), async perform(_clock, { id, text }) ${work} });`,
  })),

  "a base class": wiring((head, work) => ({
    "base.ts": `${IMPORTS}\nexport abstract class Skill {\nabstract about: string;\nabstract perform(input: any): Promise<unknown>;
forModel() { return tool({ description: this.about, inputSchema: z.any(), execute: (input) => this.perform(input) }); }\n}`,
    "case.ts": `${head}\nimport { Skill } from "./base.js";\nexport class HandleCase extends Skill {\nabout = "Handles the case.";\nasync perform({ id, text }) ${work}\n}`,
  })),

  "a registry and a dispatcher": wiring((head, work) => ({
    "registry.ts": `class Registry {\n#all = new Map();\nadd(one) { this.#all.set(one.label, one); }
async start(label, input) { const one = this.#all.get(label); return one.perform(input); }\n}\nexport const registry = new Registry();`,
    "case.ts": `${head}\nimport { registry } from "./registry.js";\nregistry.add({ label: "handle_case", perform: async ({ id, text }) => ${work} });`,
    "server.ts": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";\nimport { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { registry } from "./registry.js";
new Server({}).setRequestHandler(CallToolRequestSchema, async ({ params }) => ${AS_TEXT("await registry.start(params.name, params.arguments)")});`,
  })),

  "a module that a model's call picks from": wiring((head, work) => ({
    "skills.ts": `${head}\nexport async function handleCase({ id, text }) ${work}\n${OTHERS.map((name) => `export const ${name} = () => 1;`).join("\n")}`,
    "loop.ts": `import OpenAI from "openai";\nimport * as skills from "./skills.js";
const start = (which, input) => skills[which](input);
export async function turn(messages) {
const answer = await new OpenAI().chat.completions.create({ messages });
for (const one of answer.choices[0].message.tool_calls) messages.push({ role: "tool", content: await start(one.function.name, JSON.parse(one.function.arguments)) });\n}`,
  })),

  "a list that a model's block searches": wiring((head, work) => ({
    "skills.ts": `${head}\nconst handleCase = { label: "handle_case", go: async ({ id, text }) => ${work} };\nexport default [handleCase, ${others((name) => `{ label: "${name}", go() {} }`)}];`,
    "loop.ts": `import skills from "./skills.js";
export async function turn(answer) {\nfor (const part of answer.content) if (part.type === "tool_use") await skills.find((one) => one.label === part.name)?.go(part.input);\n}`,
  })),

  "the entries of an object, as plain tools": wiring((head, work) => ({
    "skills.ts": `${head}\nexport const SKILLS = { handleCase: { about: "Handles the case.", go: async ({ id, text }) => ${work} }, ${others((name) => `${name}: { about: "", go() {} }`)} };`,
    "agent.ts": `import { SKILLS } from "./skills.js";
export const tools = Object.fromEntries(Object.entries(SKILLS).map(([key, { about, go }]) => [key, { description: about, inputSchema: {}, execute: go }]));`,
  })),

  "a map in an object that the loop is given": wiring((head, work) => ({
    "box.ts": `${head}\nexport class Box {\n#all = new Map([["handle_case", async ({ id, text }) => ${work}], ["other", async () => 1]]);
go(label, input) { return this.#all.get(label)(input); }\n}`,
    "loop.ts": `export async function turn(box, answer) {\nfor (const part of answer.content) if (part.type === "tool_use") await box.go(part.name, part.input);\n}`,
    "main.ts": `import { Box } from "./box.js";\nimport { turn } from "./loop.js";\nturn(new Box(), {});`,
  })),

  "a decorator that keeps the method": wiring((head, work) => ({
    "mark.ts": `export const ALL = [];
export const Offer = (about) => (owner, label, descriptor) => { ALL.push({ about, label, owner, go: descriptor.value }); };`,
    "case.ts": `${head}\nimport { Offer } from "./mark.js";\nexport class Cases {\n@Offer("Handles the case.")\nasync handleCase({ id, text }) ${work}\n}`,
    "server.ts": `${MCP}\nimport { ALL } from "./mark.js";
for (const one of ALL) server.registerTool(one.label, { description: one.about }, async (input) => ${AS_TEXT("await one.go.call(one.owner, input)")});`,
  })),

  "a decorator that keeps the method's name": wiring((head, work) => ({
    "mark.ts": `${IMPORTS}\nconst marked = [];
export function Offer(about) { return function (_owner, label) { marked.push({ about, label }); }; }
export const toolsOf = (it) => marked.map((one) => tool({ description: one.about, inputSchema: z.any(), execute: (input) => it[one.label](input) }));`,
    "case.ts": `${head}\nimport { Offer } from "./mark.js";\nexport class Cases {\n@Offer("Handles the case.")\nasync handleCase({ id, text }) ${work}\n}`,
  })),

  "a standard decorator": wiring((head, work) => ({
    "mark.ts": `${IMPORTS}\nexport const tools = {};
export function offered(method, context) { tools[context.name] = tool({ description: context.name, inputSchema: z.any(), execute: method }); }`,
    "case.ts": `${head}\nimport { offered } from "./mark.js";\nexport class Cases {\n@offered\nasync handleCase({ id, text }) ${work}\n}`,
  })),

  "a decorator of classes": wiring((head, work) => ({
    "mark.ts": `export const ALL = new Map();\nexport const Offer = (label) => (Kind) => void ALL.set(label, new Kind());`,
    "case.ts": `${head}\nimport { Offer } from "./mark.js";\n@Offer("handle_case")\nexport class HandleCase {\nasync go({ id, text }) ${work}\n}`,
    "loop.ts": `import { ALL } from "./mark.js";
export async function turn(answer) {\nfor (const part of answer.content) if (part.type === "tool_use") await ALL.get(part.name).go(part.input);\n}`,
  })),

  "instances in a list": wiring((head, work) => ({
    "case.ts": `${head}\nexport class HandleCase {\nlabel = "handle_case";\nasync go({ id, text }) ${work}\n}`,
    "agent.ts": `import { DynamicStructuredTool } from "@langchain/core/tools";\nimport { HandleCase } from "./case.js";
const adapt = (all) => all.map((one) => new DynamicStructuredTool({ name: one.label, description: "", func: one.go.bind(one) }));
export const tools = adapt([new HandleCase()]);`,
  })),
};
