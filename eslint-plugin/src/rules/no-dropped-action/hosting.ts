import type { SourceFile } from "../../analysis/source.ts";
import type { Frame } from "../../analysis/values/frame.ts";
import { SERVERLESS_WORDS } from "../../catalog/entry-points.ts";
import { EDGE_FUNCTION_FILE, SERVERLESS_FILE, WORKER_BINDINGS } from "../../catalog/platform.ts";

// Whether a process goes on once its request is answered, as far as the package's code tells.

const filesWith = ({ world, file }: Frame, word: string): readonly SourceFile[] =>
  world.project.filesWith(file.path, { words: [word] }, Infinity);

/** Next.js's standalone build is a server of one's own. */
export const isSelfHosted = (frame: Frame): boolean =>
  filesWith(frame, "standalone").some(({ path }) => /next\.config\.\w+$/.test(path));

/** There, any route is ended with its answer, whichever router it is mounted on. */
export const isOnEdge = (frame: Frame): boolean =>
  EDGE_FUNCTION_FILE.test(frame.file.path) || WORKER_BINDINGS.some((word) => filesWith(frame, word).length > 0);

export const isServerless = (frame: Frame): boolean =>
  SERVERLESS_FILE.test(frame.file.path) ||
  isOnEdge(frame) ||
  (SERVERLESS_WORDS.some((word) => filesWith(frame, word).length > 0) && !isSelfHosted(frame));
