// Hourly, from cron: asks the model which new tickets need a follow-up, and notes them for the morning's digest.
import { readFile, writeFile } from "node:fs/promises";
import { fetchTickets, needsFollowUp } from "./helpdesk.mjs";

const STATE_FILE = "state/follow-ups.json";

async function loadState() {
  try {
    return JSON.parse(await readFile(STATE_FILE, "utf8"));
  } catch {
    return { lastTicket: 0, followUps: [] };
  }
}

async function collect() {
  const state = await loadState();
  for (const ticket of await fetchTickets()) {
    if (ticket.id <= state.lastTicket) continue;
    if (await needsFollowUp(ticket)) state.followUps.push(ticket.subject);
    state.lastTicket = ticket.id;
  }
  await writeFile(STATE_FILE, JSON.stringify(state, null, 2));
}

await collect();
