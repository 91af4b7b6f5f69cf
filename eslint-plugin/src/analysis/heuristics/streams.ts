// What is done with a stream, by the names of Node's own methods and events.

/** A method that adds or removes a listener: `on`, `off`, but not `pipe`. */
export const LISTENS = /^(on|once|addListener|off|removeListener)$/;

/** An event that carries none of the bytes: `end`, `error`, but not `data`. */
export const QUIET_EVENT = /^(end|close|error|connect|timeout|drain|finish|open|ready)$/;

/** A method that reads none of them: `write`, `pause`, but not `read`. */
export const QUIET_METHOD = /^(write|end|destroy|close|pause|resume|ref|unref|setTimeout|setNoDelay|setKeepAlive)$/;
