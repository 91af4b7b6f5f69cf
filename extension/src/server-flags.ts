/** With this much room for young objects, the tree of one keystroke is dead before it would be copied. */
export const SERVER_FLAGS = ["--max-semi-space-size=64"];
