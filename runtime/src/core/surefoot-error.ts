const BRAND = Symbol.for("surefoot.error");

/** Makes `instanceof` hold across the `import` and `require` builds, which each have their own classes. */
export abstract class SurefootError extends Error {
  protected static brand(name: string): void {
    const { prototype } = this;
    Object.defineProperties(prototype, {
      name: { value: name, writable: true, configurable: true },
      [BRAND]: { value: name },
    });
    Object.defineProperty(this, Symbol.hasInstance, {
      value(this: { prototype: unknown }, candidate: Record<symbol, unknown> | null | undefined): boolean {
        if (this.prototype === prototype) return candidate?.[BRAND] === name;
        return Function.prototype[Symbol.hasInstance].call(this, candidate);
      },
    });
  }
}
