export { guardTools } from "./adapters/guard-tools.ts";
export type { GuardToolsOptions } from "./adapters/options.ts";
export { guardToolCall, newTurn, type LoopCall, type LoopTurn } from "./adapters/own-loop.ts";
export { MissingScopeError, MissingStoreError, StoreError, WaitTimeoutError } from "./core/errors.ts";
export { configure, type Settings } from "./core/settings.ts";
export type { AuditRecord } from "./decisions/audit-record.ts";
export type { Decision } from "./decisions/decision.ts";
export { DecisionRefusedError, LockLostError, StaleDecisionError, VerificationError } from "./decisions/errors.ts";
export { guardDecision } from "./decisions/guard-decision.ts";
export { withLock } from "./decisions/with-lock.ts";
export { observe, type Observation, type ObserveOptions } from "./decisions/observe.ts";
export {
  restoreDecision,
  saveDecision,
  type RestoredDecision,
  type SavedDecision,
} from "./decisions/saved-decision.ts";
export {
  NotAppliedError,
  OutcomeNotRecordedError,
  OutcomeUnknownError,
  ValueUnavailableError,
} from "./effects/errors.ts";
export { guardEffect } from "./effects/guard-effect.ts";
export type { Finding, Intent } from "./effects/intent.ts";
export { isRefusal, unlessInDoubt } from "./effects/refusal.ts";
export { listUnknown, settleUnknown, type UnknownEffect } from "./effects/settle.ts";
export { intentKey, type IntentKeyOptions } from "./keys/intent-key.ts";
export { withIntentScope } from "./keys/scope.ts";
export { diff, type Delta } from "./results/delta.ts";
export {
  failed,
  httpResult,
  succeeded,
  toMcp,
  unknown,
  type McpToolResult,
  type ToolResult,
} from "./results/result.ts";
export { memoryStore } from "./stores/memory.ts";
export type { Store, StoreContent, StoreEntry, StoreWrite } from "./stores/store.ts";
export { guardJob } from "./workflows/job.ts";
export { guardStep, stepKey, type Step } from "./workflows/step.ts";
export { withTurn, type TurnIds } from "./workflows/turn.ts";
