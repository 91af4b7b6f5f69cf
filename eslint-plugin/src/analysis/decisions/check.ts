import type { Body } from "../syntax/nodes.ts";
import type { Ref } from "../values/frame.ts";
import type { Gate } from "./gates.ts";
import type { Extent } from "./limits.ts";
import type { Question } from "./marks.ts";
import type { Pause } from "./pauses.ts";
import type { Act, Read } from "./uses.ts";

/** A test of some stored state, and the write by which the same function changes that state. */
export interface Check {
  readonly body: Ref<Body>;
  readonly read: Read;
  /** Undefined where the read's own filter is the test. */
  readonly gate: Gate | undefined;
  readonly mark: Act;
  readonly asks: Extent | Question | "picked";
  /** The outward act that the test allows, where there is one beside the mark. */
  readonly effect: Act | undefined;
  readonly pause: Pause | undefined;
}

export const isLimit = ({ asks }: Check): boolean => asks === "record" || asks === "records";
