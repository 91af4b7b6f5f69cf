import type { WebClient } from "@slack/web-api";

/** Good news for the sales channel. Billing never depends on it. */
export class TeamFeed {
  constructor(private readonly slack: WebClient) {}

  async post(tenantId: string, text: string) {
    try {
      await this.slack.chat.postMessage({ channel: `#sales-${tenantId}`, text });
    } catch (error) {
      console.warn("Slack post failed", error instanceof Error ? error.message : error);
    }
  }
}
