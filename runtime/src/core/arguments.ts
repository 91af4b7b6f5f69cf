/** Names a wrong argument without quoting text, which may be personal data. */
export function describeKind(value: unknown): string {
  if (value === null || ["undefined", "number", "boolean"].includes(typeof value)) return String(value);
  if (value === "") return "an empty string";
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

export function check(valid: boolean, name: string, expected: string, value: unknown): asserts valid {
  if (!valid) throw new TypeError(`${name} must be ${expected}, but it is ${describeKind(value)}.`);
}

export function checkText(name: string, value: unknown): asserts value is string {
  check(typeof value === "string" && value !== "", name, "a non-empty string", value);
}

export function checkFunction(name: string, value: unknown): void {
  check(typeof value === "function", name, "a function", value);
}

export function checkOptionalFunctions(functions: Record<string, unknown>): void {
  for (const name in functions) if (functions[name] !== undefined) checkFunction(name, functions[name]);
}

export function checkObject(name: string, value: unknown): void {
  check(isObject(value), name, "an object", value);
}

/** A misspelt option would switch a protection off without a word. */
export function checkOptionNames<T extends object>(owner: string, options: T, names: readonly (keyof T)[]): void {
  checkObject(owner, options);
  for (const name in options) {
    if (!names.includes(name) && Object.hasOwn(options, name)) {
      throw new TypeError(`${owner} has no option "${name}". It takes ${names.join(", ")}.`);
    }
  }
}

export function checkDuration(name: string, value: unknown): void {
  const valid = Number.isSafeInteger(value) && (value as number) >= 1;
  check(valid, name, "a whole number of milliseconds, 1 or more", value);
}

/** A duration that is only compared, and never stored, may also be a fraction or Infinity. */
export function checkLimit(name: string, value: unknown): void {
  check(typeof value === "number" && value >= 0, name, "a number of milliseconds, 0 or more", value);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
