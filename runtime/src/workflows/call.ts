// A tool call or a job, as a small workflow: a finished one is answered from its record, and an unfinished one runs again.
import { randomId } from "../core/crypto.ts";
import { WaitTimeoutError } from "../core/errors.ts";
import { stopwatch } from "../core/timing.ts";
import { decodeValue } from "../effects/stored-value.ts";
import { beforeActing, DEFAULT_WAIT_MS, resolveStore } from "../stores/access.ts";
import type { Store } from "../stores/store.ts";
import { kept } from "./answers.ts";
import { CallRecord, withCaller, type Caller, type StoredCall } from "./call-record.ts";
import { Claim } from "./claim.ts";
import { courseOf } from "./earlier-calls.ts";
import { digestOf, gistOf, hasFreeText } from "./gist.ts";
import { callAfter, isDoubt, runWorkflow, type Ending, type Work } from "./run.ts";
import { currentWorkflow } from "./step.ts";
import type { Turn } from "./turn.ts";
import { withSecretsOf, withoutSecrets } from "./secrets.ts";

export interface Call extends Work {
  readonly tool: string;
  readonly input: unknown;
  readonly owner: string;
  /** Undefined where the protocol has none. */
  readonly turn: Turn | undefined;
  readonly store: Store | undefined;
  readonly repeat?: boolean;
  readonly callId?: string | undefined;
  readonly hasSeen?: ((callId: string) => boolean) | undefined;
}

export async function guardCall(call: Call): Promise<Ending> {
  const { tool, owner, turn, callId } = call;
  const caller = { input: digestOf(call.input), turn: turn?.id, run: turn?.run, callId };
  const gist = digestOf([owner, tool, gistOf(call.input)]);
  const name = gist + caller.input;
  // Inside its own guard, it would wait for itself.
  for (let outer = currentWorkflow(); outer; outer = outer.outer)
    if (outer.name === name) return { outcome: { answer: await call.run(call.input) } };
  let next: () => Promise<Ending>;
  try {
    next = await prepare(call, caller, new CallRecord(resolveStore(`"${tool}"`, call.store), gist), name);
  } catch (error) {
    // A tool that only reads needs no store. One that acts is stopped at its first step.
    const open = (): never => {
      throw error;
    };
    next = () => runWorkflow(call, call.input, { name, open });
  }
  return await next();
}

/** Finds what to do, and writes that down. Nothing has run when it throws. */
async function prepare(call: Call, caller: Caller, record: CallRecord, name: string): Promise<() => Promise<Ending>> {
  const { tool, repeat = false, hasSeen = () => false } = call;
  const [waited, beside] = [stopwatch(), new Set<string>()];
  const write = (next: StoredCall): Promise<boolean> => beforeActing(tool, record.write(next.steps, next));
  while (waited() < DEFAULT_WAIT_MS) {
    const { is, from } = courseOf({ caller, repeat, hasSeen, beside }, record);
    if (is === "wait") {
      // Until the record has been read with its ages, a dead call looks alive.
      if (record.isTimed) await record.pause();
      await beforeActing(tool, record.read());
    } else if (is === "answer" || is === "tell") {
      const outcome = from.answer === undefined ? undefined : { answer: decodeValue(from.answer) };
      // This request has now accounted for the call, so its next one with other words is new.
      const callers = withCaller(from.callers, { ...caller, reworded: is === "tell" || undefined });
      const isKnown = from.callers.some(({ turn, run }) => turn === caller.turn && run === caller.run);
      const needsNoWrite = is === "tell" ? isKnown && record.isTimed : isKnown || !hasFreeText(call.input);
      if (needsNoWrite || (await write({ ...from, callers })))
        return async () => ({ outcome, remark: is === "tell" ? "repeated" : undefined });
    } else {
      const running = runningCall(call, caller, from);
      if (await write(running)) return () => perform(call, record, running, from, name);
    }
  }
  throw new WaitTimeoutError(`another caller to finish "${tool}"`, DEFAULT_WAIT_MS);
}

function runningCall({ tool, owner, turn }: Call, caller: Caller, earlier: StoredCall | undefined): StoredCall {
  // A provider refuses a known key on a request with other words.
  const given = isDoubt(earlier?.left) ? earlier?.given : undefined;
  const input = earlier && given !== undefined ? earlier.input : caller.input;
  const id = turn ? digestOf([turn.id, caller.input]) : randomId();
  return {
    steps: earlier?.steps ?? `${tool}:${owner}:${id.slice(0, 23)}`,
    state: "running",
    holder: randomId(),
    input,
    given,
    left: earlier?.state === "open" ? (earlier.left ?? "work") : earlier?.left,
    callers: withCaller(earlier?.callers ?? [], { ...caller, reworded: input !== caller.input || undefined }),
  };
}

async function perform(
  call: Call,
  record: CallRecord,
  running: StoredCall,
  earlier: StoredCall | undefined,
  name: string,
): Promise<Ending> {
  const first = running.callers.at(-1)?.reworded && running.given;
  const input = first ? withSecretsOf(call.input, decodeValue(first)) : call.input;
  // Before the tool can change it.
  const given = running.given ?? (await kept(withoutSecrets(input)));
  const claim = new Claim(record, running);
  let begun: Promise<void> | undefined;
  const run = await runWorkflow(call, input, {
    name,
    open: () => ({
      scope: running.steps,
      store: record.store,
      begun: (begun ??= beforeActing(call.tool, claim.begin(given))),
    }),
  });
  await claim.end(call.tool, await callAfter(run, { ...running, given }, earlier));
  if (run.hasFailed || run.isPaused) return run;
  const isRepeated = !call.turn && earlier?.state === "done" && !run.steps.some((step) => step.wasTried);
  return { ...run, remark: first ? "reworded" : isRepeated ? "repeated" : undefined };
}
