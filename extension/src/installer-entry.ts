// The first half of `surefoot init`, run in a terminal in the package's folder. The ESLint config is left alone.
import { planRuntimeInstall } from "../../eslint-plugin/src/cli/init-runtime.ts";

async function install(): Promise<void> {
  const { change, outcome } = await planRuntimeInstall(process.cwd());
  change?.make();
  console.log(outcome);
}

install().catch((error: Error) => {
  console.error(error.message.replace("run `surefoot init` again", "run “Surefoot: Install the Runtime” again"));
  process.exitCode = 1;
});
