import { ask, type Asking } from "../init-ask.ts";
import { candidatesFor, onVariable, USUAL_VARIABLES, type Candidate } from "./candidates.ts";
import { fileWiring } from "./files.ts";
import { homeAmong } from "./home.ts";
import { hostingOf } from "./hosting.ts";
import { checkRedis } from "./server-set-up.ts";
import { variablesOf } from "./settings.ts";
import { specifiersIn, type App } from "./survey.ts";
import type { StoreKind, Wiring } from "./wiring.ts";

export interface ChoiceFlags extends Asking {
  readonly store?: StoreKind;
}

/** A wiring, or what to tell a user who gets none. `doubt` is what had to be guessed. */
export type Choice =
  { readonly wiring: Wiring; readonly doubt?: string } | { readonly wiring?: undefined; readonly advice: string };

const ADD_A_SERVER =
  "Give it a PostgreSQL database and run `surefoot init --store postgres`, or a durable Redis and `--store redis`.";
const ON_SUPABASE =
  "Its Supabase project is a PostgreSQL database: put the pooler's connection string in DATABASE_URL, and run `surefoot init --store postgres`.";
const ON_WORKERS =
  "A connection cannot be shared between its requests, so make a pg Pool in each (through Hyperdrive, with caching off) and give the guards `store: postgresStore(pool)`.";

export async function chooseStore(app: App, flags: ChoiceFlags): Promise<Choice> {
  const { store } = flags;
  const beside = homeAmong(app.sources);
  if (!beside) return { advice: "there is no source file to choose it in." };
  const hosting = hostingOf(app);
  if (hosting.is === "workers") return { advice: `${hosting.why}. ${ON_WORKERS}` };
  if (store === "file") return { wiring: fileWiring(beside, "you asked for them") };

  for (const server of ["postgres", "redis"] as const) {
    if (store !== undefined && store !== server) continue;
    const candidates = candidatesFor(app, server, hosting.is === "local" && store === undefined);
    // Hosted services do not write each change to disk, so every guard would refuse to act.
    const isHosted = server === "redis" && store === undefined && hosting.isServerless && candidates[0];
    if (isHosted && !(await checkRedis(isHosted.settings, app.folder)).isDurable)
      return { advice: `${hosting.why}, and its Redis is not seen to be durable. ${ADD_A_SERVER}` };
    if (candidates[0]) return pick(candidates[0], candidates, flags);
    if (store) return { wiring: onVariable(server, beside, USUAL_VARIABLES[server]) };
  }

  if (app.programs.length === 0)
    return { advice: "no tool or job was found, and no PostgreSQL or Redis client. `--store` chooses one anyway." };
  if (hosting.is === "spread")
    return {
      advice: `${hosting.why}, and it has no PostgreSQL or Redis client that a store can use. ${usesSupabase(app) ? ON_SUPABASE : ADD_A_SERVER}`,
    };
  const wiring = fileWiring(beside, hosting.why);
  if (hosting.is === "local") return { wiring };
  const answer = await ask(
    "Does this program run on one machine, with a disk that lasts?",
    ["Yes: keep the records in files", "No"],
    flags,
  );
  if (answer === 1) return { advice: `files do not suit it. ${ADD_A_SERVER}` };
  return {
    wiring,
    doubt: answer === undefined ? "Nothing shows how many machines it runs on, so one is assumed." : undefined,
  };
}

const usesSupabase = ({ files }: App): boolean =>
  files.some((frame) => specifiersIn(frame).some((name) => name.startsWith("@supabase/")));

/** Clients that are as good as each other, but lead to different servers, are the user's to choose from. */
async function pick(best: Candidate, all: readonly Candidate[], flags: Asking): Promise<Choice> {
  const serverOf = ({ settings }: Candidate): string =>
    variablesOf([...settings.values()].flat()).join() || JSON.stringify([...settings]);
  const rivals = all.filter(({ rank }) => rank === best.rank);
  const distinct = rivals.filter((one, at) => rivals.findIndex((other) => serverOf(other) === serverOf(one)) === at);
  if (distinct.length === 1) return { wiring: best };
  const labelOf = (one: Candidate): string => {
    const variables = variablesOf([...one.settings.values()].flat());
    return one.description + (variables[0] ? ` (${variables[0]})` : "");
  };
  const isUsual = (one: Candidate): number => Number(Object.values(USUAL_VARIABLES).includes(serverOf(one)));
  const sorted = distinct.toSorted((a, b) => isUsual(b) - isUsual(a));
  const answer = await ask("Which should hold the records?", sorted.map(labelOf), flags);
  const doubt = `It could also be ${sorted.slice(1).map(labelOf).join(", or ")}.`;
  return { wiring: sorted[answer ?? 0] ?? best, doubt: answer === undefined ? doubt : undefined };
}
