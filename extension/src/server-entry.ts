import { setFlagsFromString } from "node:v8";
import { serve } from "../../eslint-plugin/src/server/server.ts";

// Some trees are kept and most are not, so V8 would allocate them all as old.
setFlagsFromString("--no-allocation-site-pretenuring");
serve();
