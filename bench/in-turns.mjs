// A shared machine's speed drifts by a third from one minute to the next, which hides a difference of a tenth.
// Processes that take short turns all meet the same drift, and each still has the machine to itself while it runs.
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { launch, measure } from "./measure.mjs";

const TURN_MS = 100;

function startPaused(command) {
  const { args, env, outcome } = launch(...command);
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  child.kill("SIGSTOP");
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  const ended = new Promise((resolve, reject) => child.on("exit", resolve).on("error", reject));
  let seconds = 0;
  return {
    hasEnded: () => child.exitCode !== null || child.signalCode !== null,
    async takeTurn() {
      const started = performance.now();
      child.kill("SIGCONT");
      await Promise.race([ended, setTimeout(TURN_MS)]);
      child.kill("SIGSTOP");
      seconds += (performance.now() - started) / 1000;
    },
    async outcome() {
      const [stdout, stderr] = await output;
      return outcome({ status: child.exitCode, signal: child.signalCode, stdout, stderr, seconds });
    },
    stop: () => child.kill("SIGKILL"),
  };
}

/** Measures each `[script, ...args]`, as the sum of its turns. */
export async function measureInTurns(commands) {
  // Windows cannot pause a process.
  if (process.platform === "win32") return commands.map((command) => measure(...command));
  const runs = commands.map(startPaused);
  // A paused process would outlive Ctrl-C.
  const interrupt = () => process.exit(130);
  const stopAll = () => runs.forEach((run) => run.stop());
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt).prependListener("exit", stopAll);
  while (!runs.every((run) => run.hasEnded())) for (const run of runs) if (!run.hasEnded()) await run.takeTurn();
  process.off("SIGINT", interrupt).off("SIGTERM", interrupt).off("exit", stopAll);
  return Promise.all(runs.map((run) => run.outcome()));
}
