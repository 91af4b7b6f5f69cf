export { BrokenWorldError, InjectedFaultError, IntegrityError, ToolHangError } from "./testing/errors.ts";
export { assertIntegrity, measureIntegrity } from "./testing/measure.ts";
export type {
  Claim,
  Counts,
  Fault,
  IntegrityReport,
  IntegrityRun,
  IntegrityTest,
  ToolCall,
  Wire,
  World,
} from "./testing/types.ts";
