// Loaded into a job before it starts. Each write of a file stops half-way and tells the test, which may kill the job.
import { once } from "node:events";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";

const probe = await fs.open(import.meta.filename);
const FileHandle = Object.getPrototypeOf(probe);
await probe.close();

FileHandle.writeFile = async function (data) {
  const bytes = Buffer.from(data);
  await this.write(bytes.subarray(0, bytes.length >> 1));
  process.send("half-way");
  await once(process, "message");
  await this.write(bytes.subarray(bytes.length >> 1));
};

fs.writeFile = async (file, data) => {
  const handle = await fs.open(file, "w");
  await handle.writeFile(data).finally(() => handle.close());
};
syncBuiltinESMExports();
