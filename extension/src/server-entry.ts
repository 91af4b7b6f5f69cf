import { serve } from "../../eslint-plugin/src/server/server.ts";

serve();
