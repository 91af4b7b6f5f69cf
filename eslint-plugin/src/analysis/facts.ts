import { isHandler } from "./handlers/find.ts";
import type { Project, SourceFile } from "./source.ts";
import { fileFrame, type Frame, type World } from "./values/frame.ts";

/** What is known about one file. Each answer is worked out when first asked for, and all share one analysis. */
export interface Facts {
  readonly file: SourceFile;
  /** Asks a question about the whole file, such as `randomKeysIn`. Rules that ask the same one share its answer. */
  answer<T>(question: (frame: Frame) => T): T;
}

export function analyse(file: SourceFile, project: Project): Facts {
  const world: World = { project, fileFrames: new Map(), isHandler };
  const answers = new Map<unknown, unknown>();
  return {
    file,
    answer<T>(question: (frame: Frame) => T): T {
      if (!answers.has(question)) answers.set(question, question(fileFrame(world, file)));
      return answers.get(question) as T;
    },
  };
}
