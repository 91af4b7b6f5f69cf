import { Annotation, END, interrupt, MemorySaver, START, StateGraph } from "@langchain/langgraph";
import { WebClient } from "@slack/web-api";

const slack = new WebClient(process.env.SLACK_BOT_TOKEN, {
  slackApiUrl: process.env.SLACK_API_URL,
  retryConfig: { retries: 0 },
});

const Expense = Annotation.Root({
  employee: Annotation<string>,
  dollars: Annotation<number>,
  status: Annotation<"approved" | "rejected" | undefined>,
});

async function askManager(state: typeof Expense.State) {
  await slack.chat.postMessage({
    channel: "#expenses",
    text: `${state.employee} claims $${state.dollars}. Please approve or reject.`,
  });
  const answer = interrupt({ employee: state.employee, dollars: state.dollars });
  return { status: answer === "approve" ? ("approved" as const) : ("rejected" as const) };
}

export const graph = new StateGraph(Expense)
  .addNode("askManager", askManager)
  .addEdge(START, "askManager")
  .addEdge("askManager", END)
  .compile({ checkpointer: new MemorySaver() });
