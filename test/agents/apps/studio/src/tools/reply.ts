export const reply = (text: string) => ({ content: [{ type: "text" as const, text }] });
export const refuse = (text: string) => ({ ...reply(text), isError: true });
