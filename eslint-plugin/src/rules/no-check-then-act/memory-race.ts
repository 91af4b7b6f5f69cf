import type { Handler } from "../../analysis/handlers/handler.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";

/** A function that tests a value which outlives it, awaits, and only then changes the value. */
export interface MemoryRace {
  /** `busy`: a flag that keeps other runs out. `once`: a limit, or a note of what is done. `twin`: a missing entry. */
  readonly kind: "busy" | "once" | "twin";
  readonly handler: Handler | undefined;
  readonly state: Node;
  readonly test: Ref;
  /** The first `await` after the test, or the act that is awaited. */
  readonly wait: Ref;
  readonly at: Ref;
  /** Nothing shows that two runs overlap. */
  readonly isDoubtful: boolean;
}
