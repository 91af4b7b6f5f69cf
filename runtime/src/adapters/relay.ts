// A generator's body runs in the context of whoever asks for its next value, so it is driven from inside the call.
import { isObject } from "../core/arguments.ts";

export const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  isObject(value) && Symbol.asyncIterator in value;

/** Takes a tool's values as they come, and hands them on to its framework. */
export class Relay {
  private readonly waiting: unknown[] = [];
  private wake = (): void => {};
  last: unknown;

  /** Gives what the generator returned. */
  async drain(stream: AsyncIterable<unknown>): Promise<unknown> {
    for (const values = stream[Symbol.asyncIterator](); ;) {
      const { done, value } = await values.next();
      if (done) return value;
      this.waiting.push((this.last = value));
      this.wake();
    }
  }

  /** The values, until the call has ended. It returns the call's answer. */
  until(answer: Promise<unknown>): AsyncGenerator<unknown, unknown> {
    let isOver = false;
    const end = (): void => ((isOver = true), this.wake());
    answer.then(end, end);
    return this.values(() => isOver, answer);
  }

  private async *values(isOver: () => boolean, answer: Promise<unknown>): AsyncGenerator<unknown, unknown> {
    while (!isOver() || this.waiting.length > 0) {
      if (this.waiting.length > 0) yield this.waiting.shift();
      else await new Promise<void>((resolve) => (this.wake = resolve));
    }
    return await answer;
  }
}
