// Each morning, from cron: prints the follow-ups that collect.mjs has noted. Cron mails the output to the team.
import { readFile } from "node:fs/promises";

const state = JSON.parse(await readFile("state/follow-ups.json", "utf8"));
for (const subject of state.followUps) console.log(`- ${subject}`);
