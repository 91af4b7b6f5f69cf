// Each fault, as a script for every moment at which it can strike. The moments come from a run with no fault.
import { InjectedFaultError } from "./errors.ts";
import type { CheckedTest } from "./options.ts";
import type { HeldWrite, Operation, Stage } from "./stage.ts";
import type { Fault } from "./types.ts";

export type Script = (stage: Stage) => Promise<unknown>;

const [TASK, RIVAL] = [0, 1];
const ignore = (): void => {};

export const undisturbed: Script = (stage) => stage.callers.pursue(TASK);

export const SCRIPTS: Record<Fault, (rehearsal: readonly Operation[], test: CheckedTest) => Script[]> = {
  "lost-reply": (rehearsal) => atEachWrite(rehearsal, (number) => [loseReply(number)]),

  "delivered-twice": (rehearsal) => [
    deliverAgain,
    ...atEachWrite(rehearsal, (number) => [
      overlap(number, TASK, TASK, "tie"),
      overlap(number, TASK, TASK, "overtake"),
    ]),
  ],

  "changed-after-read"(rehearsal, { lastMoment }) {
    const firstChange = rehearsal.findIndex(({ changedState }) => changedState);
    const earlier = firstChange < 0 ? rehearsal : rehearsal.slice(0, firstChange);
    const names = earlier.filter(({ kind }) => kind === "read").map(({ name }) => name);
    // A second read of one thing is the tool checking again, which is the cure and not the fault.
    const scripts = names.flatMap((name, number) => (names.indexOf(name) === number ? [changeAfterRead(number)] : []));
    if (lastMoment || scripts.length === 0) scripts.push(changeBeforeWrite(earlier.length - names.length));
    return scripts;
  },

  "two-agents": (rehearsal) =>
    atEachWrite(rehearsal, (number) =>
      (["tie", "overtake"] as const).flatMap((race) => [
        overlap(number, TASK, RIVAL, race),
        overlap(number, RIVAL, TASK, race),
      ]),
    ),

  crash: (rehearsal) =>
    atEachWrite(rehearsal, (number, write) => [
      crash(number, "before"),
      ...(write?.hasMidway ? [crash(number, "in the middle of")] : []),
      crash(number, "after"),
    ]),

  timeout: (rehearsal) =>
    atEachWrite(rehearsal, (number) => [timeOut(number, "at once"), timeOut(number, "after retry")]),
};

/** A tool that made no write still gets its runs, and fails their tasks. */
function atEachWrite(rehearsal: readonly Operation[], make: (number: number, write?: Operation) => Script[]): Script[] {
  const writes = rehearsal.filter(({ kind }) => kind === "write");
  return writes.length > 0 ? writes.flatMap((write, number) => make(number, write)) : make(0);
}

function atWrite(number: number, strike: (stage: Stage, write: HeldWrite) => Promise<unknown>): Script {
  return (stage) => {
    stage.aroundWrite.set(number, (write) => strike(stage, write));
    return undisturbed(stage);
  };
}

function loseReply(number: number): Script {
  return atWrite(number, async (stage, write) => {
    await write.land().catch(ignore);
    stage.inject(`the reply to ${write.name} is lost`);
    throw new InjectedFaultError("The connection was closed before the reply came.");
  });
}

async function deliverAgain(stage: Stage): Promise<void> {
  await undisturbed(stage);
  stage.inject("the call is delivered again");
  await undisturbed(stage);
}

/** The second call starts when the first is about to write, so both decide on the same state unless one waits. */
function overlap(number: number, firstTask: number, secondTask: number, race: "tie" | "overtake"): Script {
  const news = firstTask === secondTask ? "the call is delivered again" : "a second agent starts";
  return async (stage) => {
    let second: Promise<void> | undefined;
    stage.aroundWrite.set(number, (write) => {
      stage.inject(`${news} while ${write.name} is on its way`);
      let caughtUp = ignore;
      const tie = new Promise<void>((resolve) => (caughtUp = resolve));
      second = stage.callers.pursue(secondTask);
      const landed = stage.holdUntil(second, tie).then(() => write.land());
      if (race === "tie") {
        stage.aroundWrite.set(2 * number + 1, async (other) => {
          caughtUp();
          await landed.catch(ignore);
          return other.land();
        });
      }
      return landed;
    });
    await stage.callers.pursue(firstTask);
    await stage.quiet();
    await (second ?? stage.callers.pursue(secondTask));
  };
}

function changeAfterRead(number: number): Script {
  return (stage) => {
    stage.afterRead.set(number, () => stage.interfere());
    return undisturbed(stage);
  };
}

function changeBeforeWrite(number: number): Script {
  return atWrite(number, async (stage, write) => {
    await stage.interfere();
    return write.land();
  });
}

function crash(number: number, moment: "before" | "in the middle of" | "after"): Script {
  return atWrite(number, async (stage, write) => {
    const die = (): never => {
      stage.inject(`the process crashes ${moment} ${write.name}`);
      stage.callers.crash();
      throw new InjectedFaultError("The connection was closed.");
    };
    if (moment === "in the middle of") return write.land(die);
    if (moment === "after") await write.land().catch(ignore);
    return die();
  });
}

/** The write is held until the tool's own deadline passes, or else its caller's. Then it lands all the same. */
function timeOut(number: number, lands: "at once" | "after retry"): Script {
  return (stage) => {
    stage.aroundWrite.set(number, async (write) => {
      stage.inject(`${write.name} is slow`);
      const waiting = write.by ? [write.by] : stage.callers.running;
      await stage.holdUntil(stage.callers.ended(waiting));
      stage.callers.giveUpOn(waiting);
      if (lands === "after retry") await stage.holdUntil(pursued);
      return write.land();
    });
    const pursued = undisturbed(stage);
    return pursued;
  };
}
