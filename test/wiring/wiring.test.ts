import assert from "node:assert/strict";
import { findingsOf } from "./check.ts";
import { FAULTS } from "./faults.ts";
import { REGISTRATION_WIRINGS } from "./registrations.ts";
import { SERVICE_WIRINGS } from "./services.ts";

describe("each fault is found once, and its repaired twin is left alone, through", () => {
  for (const [title, build] of Object.entries({ ...SERVICE_WIRINGS, ...REGISTRATION_WIRINGS })) {
    it(title, () => {
      for (const [fault, { rule, setup, bad, good }] of Object.entries(FAULTS)) {
        const count = (parts) =>
          findingsOf(build({ setup, ...parts })).filter((one) => one.endsWith(` ${rule}`)).length;
        assert.deepEqual([count(bad), count(good)], [1, 0], fault);
      }
    });
  }
});
