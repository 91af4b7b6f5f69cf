import type { Sdk } from "../types.ts";

const file = { resource: ["0"], consequence: "file" } as const;
const write = { ...file, does: "replace", payload: ["1"] } as const;
const atomic = { ...write, atomic: true } as const;

export const nodeFs: Sdk = {
  name: "the file system",
  packages: ["fs", "fs-extra", "graceful-fs", "write-file-atomic", "surefoot-runtime"],
  isFileSystem: true,
  calls: [
    { ...atomic, match: /^(writeFileAtomic|writeHandoff|default|)$/ },
    { ...atomic, match: /^(writeFileAtomicSync|(default\.)?sync)$/, synchronous: true },
    // The handle that `open` gives has methods of these names too, which take no path.
    { ...file, match: /(^|(?<!\bopen)\.)read(File|Json|JSON)$/, does: "read" },
    { ...file, match: /(^|\.)read(File|Json|JSON)Sync$/, does: "read", synchronous: true },
    { ...write, match: /(^|(?<!\bopen)\.)write(File|Json|JSON)$/ },
    { ...write, match: /(^|\.)output(File|Json|JSON)$/, makesFolder: true },
    { ...write, match: /(^|\.)write(File|Json|JSON)Sync$/, synchronous: true },
    { ...write, match: /(^|\.)output(File|Json|JSON)Sync$/, makesFolder: true, synchronous: true },
    { ...file, match: /(^|(?<!\bopen)\.)appendFile$/, does: "create", payload: ["1"] },
    { ...file, match: /(^|\.)appendFileSync$/, does: "create", payload: ["1"], synchronous: true },
    { ...file, match: /(^|\.)(unlink|rm|rmdir|remove)$/, does: "delete", payload: [] },
    { ...file, match: /(^|\.)(unlink|rm|rmdir|remove)Sync$/, does: "delete", payload: [], synchronous: true },
    { ...file, match: /(^|\.)(rename|move)$/, does: "replace", resource: ["1"], movesFrom: ["0"] },
    {
      ...file,
      match: /(^|\.)(rename|move)Sync$/,
      does: "replace",
      resource: ["1"],
      movesFrom: ["0"],
      synchronous: true,
    },
  ],
};
