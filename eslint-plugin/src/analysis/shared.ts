import { attached } from "./attached.ts";
import type { Basis, SourceFile } from "./source.ts";
import { startOf } from "./syntax/nodes.ts";
import type { Ref } from "./values/frame.ts";

/**
 * What is known of a function or a file by itself, whoever calls it. Checks that see the same files share it, so it is
 * plain data, which keeps no tree alive.
 */
export interface Shared<T> {
  get(code: Ref): T | undefined;
  set(code: Ref, value: T): T;
}

/** Tells apart two texts at one path, such as an unsaved one and that on disk. */
const identityOf = attached(({ path, text }: SourceFile): string => {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return `${path} ${hash}`;
});

export function shared<T>(): Shared<T> {
  /** By a file's identity, then by where the code starts. */
  const filesIn = attached<object, Map<string, Map<number, { value: T; basis: Basis | undefined }>>>(() => new Map());

  function entriesFor({ frame: { world, file } }: Ref): Map<number, { value: T; basis: Basis | undefined }> {
    const files = filesIn(world.project.snapshot?.() ?? world);
    let entries = files.get(identityOf(file));
    if (!entries) files.set(identityOf(file), (entries = new Map()));
    return entries;
  }

  const basisOf = ({ frame: { world, file } }: Ref): Basis | undefined => world.project.basisOf?.(file);
  return {
    get(code) {
      const entry = entriesFor(code).get(startOf(code.node));
      if (entry) basisOf(code)?.restOn(entry.basis);
      return entry?.value;
    },
    set(code, value) {
      entriesFor(code).set(startOf(code.node), { value, basis: basisOf(code) });
      return value;
    },
  };
}
