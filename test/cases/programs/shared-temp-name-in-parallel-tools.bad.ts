import { rename, writeFile } from "node:fs/promises";
import { tool } from "ai";
import { z } from "zod";

const STATE = "state/todos.json";
const todos = new Map<string, string>();

async function flush() {
  await writeFile(STATE + ".tmp", JSON.stringify([...todos])); // expect: require-atomic-handoff
  await rename(STATE + ".tmp", STATE);
}

// The model often calls this several times at once. One process owns the file.
export const setTodo = tool({
  description: "Set the status of a to-do",
  inputSchema: z.object({ id: z.string(), status: z.string() }),
  execute: async ({ id, status }) => {
    todos.set(id, status);
    await flush();
    return { ok: true, delta: { [id]: { to: status } } };
  },
});
