export { storeConformance, type ConformanceCheck } from "./stores/conformance.ts";
