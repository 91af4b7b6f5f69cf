import type { Fix } from "./fix.ts";
export const structureResult = (_: unknown): Fix[] => [];
