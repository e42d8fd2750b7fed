import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

import type { LogOutputChannel } from "vscode";

/** Copies the server's log at its own levels. The client would show every line as an error. */
export function forwardLog(input: Readable, log: LogOutputChannel): void {
  createInterface({ input }).on("line", (line) => {
    const [, level, message = line] = /^ ?(INFO|WARN|ERROR) (.*)/.exec(line) ?? [];
    log[level === "INFO" ? "info" : level === "WARN" ? "warn" : "error"](message);
  });
}
