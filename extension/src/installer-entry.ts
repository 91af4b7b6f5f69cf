// The first step of `surefoot init`, run in the package's folder. The extension shows its last line.
import { planRuntimeInstall } from "../../eslint-plugin/src/cli/init-runtime.ts";

async function install(): Promise<void> {
  const { change, outcome } = await planRuntimeInstall(process.cwd());
  change?.make();
  console.log(outcome);
}

install().catch((error: Error) => {
  console.error(error.message.replace(/Mend the cause above.*/, "The output says why."));
  process.exitCode = 1;
});
