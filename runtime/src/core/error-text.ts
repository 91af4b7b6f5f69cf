import { isObject } from "./arguments.ts";

/** What went wrong, for a person or a model to read. */
export function errorMessage(error: unknown): string {
  if (!isObject(error)) return String(error);
  return typeof error.message === "string" && error.message !== "" ? error.message : errorLabel(error);
}

/** An error's class, code and status. Its message is left out, since messages often quote personal data. */
export function errorLabel(error: unknown): string {
  if (!isObject(error)) return `a thrown ${typeof error}`;
  const parts = [error.name, error.code, error.statusCode ?? error.status];
  return parts.filter((part) => typeof part === "string" || typeof part === "number").join(" ") || "an error";
}
