// Runs `surefoot check` from the source as it stands: on the arguments, or else on the faulty sample.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { bundle, dist } from "./bundle.mjs";
import { root } from "./npm.mjs";

await bundle();
const args = process.argv.slice(2);
const isSample = args.length === 0;
const { status } = spawnSync(
  process.execPath,
  [join(dist, "cli.js"), "check", ...(isSample ? [join(root, "samples/refund-agent")] : args)],
  {
    cwd: process.env.INIT_CWD,
    stdio: "inherit",
  },
);
// Finding the sample's faults is a success.
process.exitCode = isSample && status === 1 ? 0 : (status ?? 2);
