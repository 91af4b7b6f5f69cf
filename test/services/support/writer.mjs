// Writes without end, until it is killed.
import { fileStore, writeHandoff } from "surefoot-runtime/file";

const [what, location] = process.argv.slice(2);

if (what === "handoffs") {
  for (let round = 0; ; round++) {
    await writeHandoff(location, { round, rows: Array(20_000).fill(`row of round ${round} é`) });
    if (round === 0) process.send("writing");
  }
}

const store = fileStore(location);
const write = (data) => ({ revision: crypto.randomUUID(), data, ttlMs: null });
process.send("writing");
for (;;) {
  const count = await store.get("count");
  const next = write(String(Number(count?.data ?? 0) + 1));
  if ((await store.swap("count", count?.revision ?? null, next))?.revision === next.revision) process.send(next.data);
  const brief = await store.swap("brief", null, write("{}"));
  await store.swap("brief", brief.revision, null);
}
