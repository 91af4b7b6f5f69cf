import { createHash } from "node:crypto";

/** Tells whether two texts are the same. An editor evens out a file's line ends as it opens it, so they do not count. */
export const digestOf = (text: string): string =>
  createHash("sha256").update(text.replace(/\r\n?/g, "\n")).digest("base64");
