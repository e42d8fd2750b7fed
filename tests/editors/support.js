import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect, promisify } from "node:util";

export const repository = path.resolve(import.meta.dirname, "../..");

/** The binary under test. Throws if it has not been built. */
export const server = fs.realpathSync(
  process.env.LIFECYCLE_LS ?? path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/lifecycle-ls"),
);

/** Long enough for a busy two-core machine. Only a failing test waits this long. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

export async function run(program, args, options = {}) {
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** Polls until `read` gives what is expected: a match for a pattern, or else an equal value. */
export async function until(read, expected = true) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const seen = await read();
    if (expected instanceof RegExp ? expected.test(seen) : seen === expected) {
      return seen;
    }
    if (Date.now() > deadline) {
      throw new Error(`waited for ${inspect(expected)}, last saw:\n${seen}`);
    }
    await sleep(50);
  }
}

/** Repeats a gesture that an editor ignores until it is ready, each time giving `read` twice as long to match. */
export async function repeat(gesture, read, expected) {
  let [last, pause] = [0, 400];
  return until(async () => {
    const seen = last === 0 ? "" : await read();
    if (!expected.test(seen) && Date.now() - last > pause) {
      await gesture();
      [last, pause] = [Date.now(), pause * 2];
    }
    return seen;
  }, expected);
}

/** A temporary home and workspace, so that an editor sees nothing of the developer's own set-up. */
export class Sandbox {
  home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "lifecycle-ls-")));
  workspace = path.join(this.home, "infra");
  bin = path.join(this.home, "bin");
  config = path.join(this.home, "config");
  env = {
    ...process.env,
    PATH: `${this.bin}:${process.env.PATH}`,
    LC_ALL: "C.UTF-8",
    XDG_CONFIG_HOME: this.config,
    XDG_DATA_HOME: path.join(this.home, "data"),
    XDG_STATE_HOME: path.join(this.home, "state"),
    XDG_CACHE_HOME: path.join(this.home, "cache"),
  };

  constructor() {
    fs.mkdirSync(this.bin);
    fs.mkdirSync(this.workspace);
  }

  putServerOnPath() {
    fs.symlinkSync(server, path.join(this.bin, "lifecycle-ls"));
  }

  path(file) {
    return path.resolve(this.workspace, file);
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  write(file, text, options) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), text, options);
  }

  /** Copies a module of `modules/` to a folder of the workspace. */
  addModule(module, folder) {
    fs.cpSync(path.join(import.meta.dirname, "modules", module), this.path(folder), { recursive: true });
  }

  /** Commits all of a folder, which becomes a repository if it is none. */
  async commit(folder) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for (const args of [["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Save"]]) {
      await run("git", [...identity, ...args], { cwd: this.path(folder) });
    }
  }

  /** Where some text starts in the saved file: its line, from 1, and what precedes it there. */
  find(file, text) {
    const content = this.read(file);
    if (!content.includes(text)) {
      throw new Error(`${file} lacks ${text}`);
    }
    const lines = content.slice(0, content.indexOf(text)).split("\n");
    return { line: lines.length, before: lines.at(-1) };
  }

  remove() {
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
