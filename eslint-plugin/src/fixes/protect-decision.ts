import type { Fix } from "./fix.ts";
export const protectDecision = (_: unknown): Fix[] => [];
