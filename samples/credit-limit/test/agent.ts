// One agent's process. It calls the tool when the test asks it to.
import { scriptModel } from "../../test/model.ts";
import { callTool } from "../../test/sample.ts";

scriptModel(() => "LOW");
const { approveCredit } = await import(new URL("underwriter.ts", process.argv[2]).href);

process.on("disconnect", () => process.exit());
process.on("message", async ({ id, input }: { id: string; input: unknown }) => {
  try {
    process.send?.({ id, answer: await callTool(approveCredit, input) });
  } catch (error) {
    process.send?.({ id, error: String(error) });
  }
});
process.send?.({ id: "ready" });
