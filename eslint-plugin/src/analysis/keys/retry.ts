import type { Handler } from "../handlers/handler.ts";
import type { Ref } from "../values/frame.ts";
import type { Ending } from "../model/failure-tests.ts";

/** Code that makes a request again after a failure which does not show whether the request had its effect. */
export interface Retry {
  /** The loop, the call of a function by itself, or the call of the library or the helper. */
  readonly by: Ref;
  /** The call whose failure it sees. */
  readonly around: Ref;
  readonly after: Ending;
  /** Set for a library. */
  readonly handler?: Handler;
  /** The client sends the request again by itself, so no code around the call can stop it. */
  readonly isInClient?: true;
}
