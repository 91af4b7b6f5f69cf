export { writeFileAtomicSync } from "./files/write-file-atomic-sync.ts";
export { writeFileAtomic, type WriteFileOptions } from "./files/write-file-atomic.ts";
export type { Handoff } from "./handoffs/envelope.ts";
export {
  HandoffCorruptError,
  HandoffInvalidError,
  HandoffMissingError,
  HandoffTooOldError,
} from "./handoffs/errors.ts";
export { readHandoff, writeHandoff, type ReadHandoffOptions } from "./handoffs/handoff.ts";
export { fileStore } from "./stores/file.ts";
