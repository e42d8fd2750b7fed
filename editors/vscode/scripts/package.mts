// Builds a VSIX for one platform, with the server inside.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const extension = path.resolve(import.meta.dirname, "..");
const repository = path.resolve(extension, "../..");
const PAGE = "dist/README.md";
const host = `${process.platform}-${process.arch}`;

/** npm moves to the package's folder, but the user's paths are relative to where they typed the command. */
function userPath(file: string): string {
  return path.resolve(process.env.INIT_CWD ?? ".", file);
}

function addServer(target: string, prebuilt: string | undefined): void {
  const name = target.startsWith("win32") ? "lifecycle-ls.exe" : "lifecycle-ls";
  const destination = path.join(extension, "bin", name);
  if (prebuilt === undefined && target !== host) {
    throw new Error(`This machine builds for ${host}. Pass a server for ${target} with --binary.`);
  }
  const output = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "release", name);
  if (prebuilt === undefined) {
    execFileSync("cargo", ["build", "--release", "--locked"], { cwd: repository, stdio: "inherit" });
  }
  fs.mkdirSync(path.dirname(destination));
  fs.copyFileSync(prebuilt === undefined ? output : userPath(prebuilt), destination);
  fs.chmodSync(destination, 0o755);
}

/** Returns the files that went into the bundles. */
async function bundle(): Promise<string[]> {
  const shared = { absWorkingDir: extension, outdir: "dist", bundle: true, minify: true, metafile: true } as const;
  const results = await Promise.all([
    build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
    build({ ...shared, entryPoints: ["webview/graph.ts", "webview/graph.css"] }),
  ]);
  return results.flatMap((result) => Object.keys(result.metafile.inputs));
}

/** Our licence, then those of the bundled packages. */
function addLicences(inputs: string[]): void {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const texts = ["../..", ...packages].flatMap((folder) =>
    fs
      .readdirSync(path.join(extension, folder))
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => {
        const owner = packages.has(folder) ? folder.replace(/^.*node_modules\//, "") : "lifecycle-ls";
        return `=== ${owner}: ${name} ===\n\n${fs.readFileSync(path.join(extension, folder, name), "utf8")}`;
      }),
  );
  fs.writeFileSync(path.join(extension, "LICENSE.txt"), texts.join("\n"));
}

/** VS Code loads no picture from a relative path, so the page carries its own. */
function addPage(): void {
  const page = fs.readFileSync(path.join(extension, "README.md"), "utf8");
  const inline = (file: string): string =>
    `data:image/png;base64,${fs.readFileSync(path.join(extension, file), "base64")}`;
  fs.writeFileSync(path.join(extension, PAGE), page.replaceAll(/(?<=\]\()[^)]+\.png(?=\))/g, inline));
}

try {
  const { target, binary, out } = parseArgs({
    options: { target: { type: "string", default: host }, binary: { type: "string" }, out: { type: "string" } },
  }).values;
  for (const folder of ["bin", "dist"]) {
    fs.rmSync(path.join(extension, folder), { recursive: true, force: true });
  }
  addServer(target, binary);
  addLicences(await bundle());
  addPage();
  await createVSIX({
    readmePath: PAGE,
    rewriteRelativeLinks: false,
    cwd: extension,
    target,
    packagePath: userPath(out ?? `lifecycle-ls-${target}.vsix`),
    dependencies: false,
    allowMissingRepository: true,
  });
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
