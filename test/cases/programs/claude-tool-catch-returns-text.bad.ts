import { tool } from "@anthropic-ai/claude-agent-sdk";
import { Octokit } from "@octokit/rest";
import { z } from "zod";

const { pulls } = new Octokit({ auth: process.env.GITHUB_TOKEN }).rest;
const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

export const mergePull = tool("merge_pull", "Merge a reviewed pull request", { number: z.number(), sha: z.string() }, ({ number, sha }) =>
  pulls
    .merge({ owner: "acme", repo: "app", pull_number: number, sha })
    .then(({ data }) => say(JSON.stringify({ ok: data.merged, commit: data.sha })))
    .catch((problem) => say(`GitHub said: ${problem.message}`)), // expect: no-swallowed-failure
);
