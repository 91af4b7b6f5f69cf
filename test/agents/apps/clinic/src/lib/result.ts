export type Result<T> = { ok: true; value: T } | { ok: false; error: string };

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
