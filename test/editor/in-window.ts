import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../cli/command.ts";
import { codeServer, startHost } from "./host.ts";

/** Tests that drive one VS Code. Each opens a window of its own, with `open(folder)`. */
export function describeInWindow(title, define, hostOptions = {}) {
  (codeServer ? describe : describe.skip)(`${title} (needs code-server)`, function () {
    // VS Code may close a menu between the look at it and the key press. A fault of ours fails both tries.
    this.retries(1);
    let host, page;

    before(async () => (host = await startHost(hostOptions)));
    after(() => host?.stop());
    afterEach(async function () {
      if (this.currentTest.state === "failed") {
        mkdirSync(join(checkout, "dist"), { recursive: true });
        await page?.screenshot({
          path: join(checkout, "dist", `failed-${this.currentTest.title.replace(/\W+/g, "-")}.png`),
        });
      }
      await page?.context().close();
    });
    define(async (folder) => (page = await host.open({ folder })));
  });
}
