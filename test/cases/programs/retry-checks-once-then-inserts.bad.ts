import { Octokit } from "@octokit/rest";
import { backOff } from "exponential-backoff";

const { rest, paginate } = new Octokit({ auth: process.env.GITHUB_TOKEN });
const MARK = "<!-- review-bot -->";

export async function publishReview(owner: string, repo: string, issue_number: number, review: string) {
  const body = `${MARK}\n${review}`;
  const comments = await paginate(rest.issues.listComments, { owner, repo, issue_number });
  return backOff(async () => {
    const mine = comments.find((comment) => comment.body?.startsWith(MARK));
    if (mine) return rest.issues.updateComment({ owner, repo, comment_id: mine.id, body });
    return rest.issues.createComment({ owner, repo, issue_number, body }); // expect: no-unsafe-retry
  });
}
