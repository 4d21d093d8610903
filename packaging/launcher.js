#!/usr/bin/env node
// Starts the program, which npm installs from a package of its own for each platform.
"use strict";

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { isatty } = require("node:tty");
const launcher = require("./package.json");

const isWindows = process.platform === "win32";

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `${launcher.name}-${platform}`;
  if (!(name in launcher.optionalDependencies)) {
    fail(`${launcher.name} has no package for ${platform}. Build it from its source with cargo.`);
  }
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    const libc = process.platform === "linux" ? " It needs glibc, so on Alpine build the program with cargo." : "";
    fail(`the package ${name}, which holds the program, is missing. Install it too, or install again without --omit=optional.${libc}`);
  }
  const { version } = require(manifest);
  if (version !== launcher.version) {
    fail(`${name} is version ${version}, and ${launcher.name} is ${launcher.version}. Install the same version of both.`);
  }
  return path.join(path.dirname(manifest), "bin", isWindows ? `${launcher.name}.exe` : launcher.name);
}

function runAsChild(program, words) {
  const signals = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
  // A terminal sends Ctrl-C to the child itself, and a second one would end `watch` in the middle of a scan.
  const reachesChild = (signal) => isWindows || (signal === "SIGINT" && [0, 1, 2].some(isatty));
  for (const signal of signals) {
    process.on(signal, () => reachesChild(signal) || child.kill(signal));
  }
  const child = spawn(program, words, { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot run ${program} (${error.code}). Install ${launcher.name} again.`));
  child.on("exit", (status, signal) => {
    process.exitCode = status ?? 128 + os.constants.signals[signal];
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  });
}

const program = findProgram();
const words = process.argv.slice(2);
try {
  // A failure of execve cannot be caught, so the usual causes are looked for first.
  fs.accessSync(program, fs.constants.X_OK);
} catch (error) {
  fail(`cannot run ${program} (${error.code}). Install ${launcher.name} again.`);
}
if (process.execve && !isWindows) {
  // From Node.js 22.15 on, the program can take this process's place.
  process.execve(program, [program, ...words], process.env);
} else {
  runAsChild(program, words);
}
