export type Stage = "written" | "safe" | "unsafe";

/** The scenarios that each app gets wrong as written, with the stage that puts each right. */
export const FAULTS: Record<string, Record<string, Stage>> = {
  books: {
    "charge reply lost, model retries": "unsafe",
    "mail reply lost, model rewords the reminder": "unsafe",
    "receipt 429 after the charge, model retries": "unsafe",
    "429 between two equal items, model retries": "unsafe",
    "finished call resent after a restart": "unsafe",
    "killed during the charge, model retries": "unsafe",
    "two clients charged in parallel": "safe",
  },
  helpdesk: {
    "model outage after a gift card, the next run rewords it": "unsafe",
    "Slack 429 after the agent's work": "unsafe",
    "gift card reply lost, model retries": "unsafe",
    "SMS 429 after the points": "unsafe",
    "429 in the middle of the waitlist": "unsafe",
    "one of three parallel gift cards is refused": "unsafe",
    "worker killed during the SMS": "unsafe",
  },
  payouts: {
    "transfer reply lost": "safe",
    "429 in the middle of the loop": "safe",
    "mail 429 after the fee": "safe",
    "statement's reply lost": "safe",
    "a new sale arrives before the retry": "safe",
    "worker killed in the middle of the loop": "safe",
    "two payout jobs for one seller at once": "safe",
  },
  studio: {
    "charge reply lost, client retries": "unsafe",
    "refund reply lost, model rewords the reason": "unsafe",
    "finished call resent to another instance": "unsafe",
    "one call on two instances at once": "unsafe",
    "SMS 429 after the charge, client retries": "unsafe",
    "two members want the last seat at once": "safe",
    "instance killed during the charge, client retries": "unsafe",
  },
  support: {
    "lost reply, model retries verbatim": "safe",
    "lost reply, model rewords the reason": "safe",
    "request resent to another instance": "safe",
    "request resent after a restart": "safe",
    "Resend 429, user asks again": "safe",
    "approval delivered to two instances": "safe",
    "$50 cap, $40 and $30 at once on two instances": "safe",
    "Slack reply lost, model retries the escalation": "unsafe",
    "lost reply, user types 'try again'": "safe",
  },
};
