import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bundle, dist } from "./bundle.mjs";
import { npm, pack } from "./npm.mjs";

await bundle();

// The plugin carries a packed runtime for `surefoot init`.
process.stderr.write(npm("run", "--silent", "build", "--workspace=runtime"));
const scratch = mkdtempSync(join(dist, ".pack-"));
try {
  renameSync(join(scratch, pack(scratch, "--workspace=runtime")), join(dist, "surefoot-runtime.tgz"));
} finally {
  rmSync(scratch, { recursive: true });
}
