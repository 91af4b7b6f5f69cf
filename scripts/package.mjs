import { mkdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { packExtension } from "../extension/build.mjs";
import { pack, root } from "./npm.mjs";

const release = resolve(process.argv[2] ?? join(root, "release"));

await import("./build.mjs");
mkdirSync(release, { recursive: true });
for (const name of [pack(release), pack(release, "--workspace=runtime"), await packExtension(release)])
  console.log(relative(root, join(release, name)));
