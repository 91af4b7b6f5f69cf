import FakeTimers from "@sinonjs/fake-timers";

export function installClock() {
  const toFake = ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"];
  return FakeTimers.install({ now: Date.UTC(2030, 0, 1), toFake, shouldClearNativeTimers: true });
}

/** Gives each test of the suite a clock that moves only when told to. */
export function useClock() {
  let clock;
  beforeEach(() => (clock = installClock()));
  afterEach(() => clock.uninstall());
  return {
    /** Lets time pass, with its timers. */
    pass: (ms) => clock.tickAsync(ms),
    /** Lets time pass with the process frozen: timers fire only afterwards. */
    freeze: (ms) => clock.jump(ms),
    /** Sets the wall clock, as an administrator would. */
    shift: (ms) => clock.setSystemTime(Date.now() + ms),
  };
}

export const wait = (ms, value?) => new Promise((resolve) => setTimeout(resolve, ms, value));
