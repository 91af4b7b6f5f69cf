import { axios } from "./sdks/axios.ts";
import { fetchApi } from "./sdks/fetch.ts";
import { got } from "./sdks/got.ts";
import { javascript } from "./sdks/javascript.ts";
import { nodeFs } from "./sdks/node-fs.ts";
import { nodeHttp } from "./sdks/node-http.ts";
import { nodeWaits } from "./sdks/node-waits.ts";
import { openapiFetch } from "./sdks/openapi-fetch.ts";
import type { Sdk } from "./types.ts";

/** The language, Node's own modules and HTTP clients. */
export const PLATFORM: readonly Sdk[] = [axios, fetchApi, got, javascript, nodeFs, nodeHttp, nodeWaits, openapiFetch];

/** The language's own objects, and the web's that hold only data. */
export const BUILT_IN_GLOBAL =
  /^(console|JSON|Object|Array|String|Number|Promise|Reflect|Buffer|Error|(Weak)?(Map|Set)|URL\w*|Headers|FormData|Record|document)$/;

/** Functions that are deployed by themselves and run on Deno, which sees neither the app's packages nor its clients. */
export const DENO_FUNCTION = /[\\/](supabase[\\/]functions|netlify[\\/]edge-functions)[\\/]/;

/** Supabase's functions, whose worker may be ended once its request is answered. */
export const EDGE_FUNCTION_FILE = /[\\/]supabase[\\/]functions[\\/]/;

/** The types of Cloudflare's bindings. A Worker's promises are cancelled once its request is answered. */
export const WORKER_BINDINGS = ["D1Database", "KVNamespace", "R2Bucket"];

/** Nitro's way to make a route of a function. */
export const MAKES_ROUTE = /^(defineE|e)ventHandler$/;

/** Files whose default export a platform calls for each request, and may freeze once that has answered. */
export const SERVERLESS_FILE = /[\\/]netlify[\\/]functions[\\/]([^\\/]+[\\/]index|[^\\/]+)\.\w+$/;

/** Next.js keeps a route's process alive until the promise that this is given has settled, and logs its failure. */
export const AFTER_ANSWER = {
  name: "after",
  module: "next/server",
  package: "next",
  since: "15.1.0",
  onlyIn: /[\\/]app[\\/](.*[\\/])?route\.\w+$/,
};
