import assert from "node:assert/strict";
import path from "node:path";
import { typeErrors } from "../runtime/support/compile.ts";

describe("guarded tools, with the real SDK types", () => {
  it("keep their types under strict", () => {
    // Several SDKs do not accept their own tools under exactOptionalPropertyTypes.
    const file = path.join(import.meta.dirname, "adapters", "types.ts");
    assert.equal(typeErrors([file], { exactOptionalPropertyTypes: false }), "");
  });
});
