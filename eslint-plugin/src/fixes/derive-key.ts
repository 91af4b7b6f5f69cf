import type { Fix } from "./fix.ts";
export const deriveKey = (_: unknown): Fix[] => [];
