// Print the public functions and chained methods of tfjs-core, one a line: node api.js FOLDER
"use strict";
const { createRequire } = require("node:module");
const path = require("node:path");

const requireThere = createRequire(path.join(process.argv[2], "package.json"));
const core = requireThere("@tensorflow/tfjs-core");
requireThere("@tensorflow/tfjs"); // Registers the chained methods.

// The other namespaces hold helpers for those who write backends, and file handling.
const NAMESPACES = "browser fused image linalg losses math signal sparse spectral string train";

function functionsOf(owner, prefix, instance = owner) {
  return Object.getOwnPropertyNames(owner)
    .filter((name) => /^[a-z]/.test(name) && name !== "constructor")
    .filter((name) => typeof instance[name] === "function")
    .map((name) => prefix + name);
}

const names = [
  ...functionsOf(core, "").filter((name) => name !== "train"),
  ...NAMESPACES.split(" ").flatMap((name) => functionsOf(core[name], `${name}.`)),
  ...functionsOf(core.Tensor.prototype, "Tensor.", core.scalar(0)),
];
process.stdout.write(`${names.sort().join("\n")}\n`);
