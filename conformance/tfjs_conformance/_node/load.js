"use strict";
const { createRequire } = require("node:module");
const path = require("node:path");

/** Load the tfjs that is installed in `folder`, on the "cpu" or "wasm" backend. */
async function loadTfjs(folder, backend) {
  // Standard output carries replies, and tfjs logs to it.
  console.log = console.info = console.error;
  const requireThere = createRequire(path.join(folder, "package.json"));
  const tf = requireThere("@tensorflow/tfjs");
  if (backend === "wasm") requireThere("@tensorflow/tfjs-backend-wasm");
  if (!(await tf.setBackend(backend))) throw new Error(`the ${backend} backend did not start`);
  return tf;
}

module.exports = { loadTfjs };
