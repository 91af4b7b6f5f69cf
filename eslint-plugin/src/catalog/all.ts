import { FRAMEWORKS } from "./frameworks.ts";
import { PLATFORM } from "./platform.ts";
import { SERVICES } from "./services.ts";
import { STORES } from "./stores.ts";
import type { Sdk } from "./types.ts";

/** Where two match a call, the first wins. */
export const SDKS: readonly Sdk[] = [...FRAMEWORKS, ...PLATFORM, ...SERVICES, ...STORES];
