const FIRST_SHOWN_MS = 700;
const REDRAWN_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

export interface Progress {
  reach(done: number): void;
  end(): void;
}

/** A counter on standard error, shown only to a person, and only once the wait is long enough to notice. */
export function startProgress(doing: string, total: number): Progress {
  const isWatched = process.stderr.isTTY && process.env.TERM !== "dumb";
  let [isShown, due] = [false, performance.now() + FIRST_SHOWN_MS];
  return {
    reach(done) {
      if (!isWatched || performance.now() < due) return;
      process.stderr.write(`${CLEAR_LINE}${doing} ${done} of ${total} files`);
      [isShown, due] = [true, performance.now() + REDRAWN_MS];
    },
    end() {
      if (isShown) process.stderr.write(CLEAR_LINE);
    },
  };
}
