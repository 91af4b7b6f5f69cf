import { Command } from "@langchain/langgraph";
import type { Wire } from "surefoot-runtime/testing";
import { serve, type Reply } from "../../test/http.ts";
import type { Sample } from "../../test/sample.ts";

type Office = { slack: string[]; approved: Record<string, boolean> };
type Expense = { id: string; employee: string; dollars: number };

export const sample: Sample<Office, Expense> = {
  title: "A LangGraph node notifies before it waits",
  needsStore: true,

  async start(source, defer) {
    let wire: Wire;
    let office: Office;
    let threadPrefix: string;
    const slack = await serve(defer, ({ route, body }) =>
      wire.write(route, (): Reply => [200, { ok: true, ts: `${office.slack.push(body.text ?? "")}.0` }]),
    );
    Object.assign(process.env, { SLACK_API_URL: `${slack}/api/`, SLACK_BOT_TOKEN: "sample" });
    const { graph } = await import(new URL("graph.ts", source).href);
    return {
      world: {
        reset: (newWire) =>
          ([wire, office, threadPrefix] = [newWire, { slack: [], approved: {} }, crypto.randomUUID()]),
        snapshot: () => office,
        expected: (before, { id, employee, dollars }) => ({
          slack: [...before.slack, `${employee} claims $${dollars}. Please approve or reject.`],
          approved: { ...before.approved, [id]: true },
        }),
      },
      input: { id: "taxi", employee: "E-17", dollars: 40 },
      // The same text, so that a guard which swallows a wanted notice is caught too.
      rival: { id: "train", employee: "E-17", dollars: 40 },
      // Slack takes no key, so once a reply is lost nothing can both finish the task and rule out a second notice.
      faults: ["two-agents"],
      async tool({ id, ...expense }) {
        const thread = { configurable: { thread_id: `${threadPrefix}:${id}` } };
        await graph.invoke(expense, thread);
        const { status } = await graph.invoke(new Command({ resume: "approve" }), thread);
        await wire.write("the decision", () => (office.approved[id] = status === "approved"));
        return { status };
      },
    };
  },
};
