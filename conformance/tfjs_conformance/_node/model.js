// Run and trace models on real tfjs. See docs/model-divergence.md.
"use strict";
const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { encode } = require("./values.js");

const isGraph = (topology) => "node" in topology;

function load(tf, artifacts) {
  const handler = { load: async () => artifacts };
  return isGraph(artifacts.modelTopology) ? tf.loadGraphModel(handler) : tf.loadLayersModel(handler);
}

async function predict(tf, model, inputs) {
  const isLayers = model instanceof tf.LayersModel;
  const options = { batchSize: Math.max(1, inputs[0]?.shape[0] ?? 1) };
  return [isLayers ? model.predict(inputs, options) : await model.executeAsync(inputs)].flat();
}

/** The `run_model` call of the case format. */
async function runModel(tf, topology, weights, inputs) {
  const { data, specs } = await tf.io.encodeWeights(Object.fromEntries(weights));
  const artifacts = { modelTopology: JSON.parse(topology), weightSpecs: specs, weightData: data };
  return predict(tf, await load(tf, artifacts), inputs);
}

/** Give the function that adds a step to a trace file. Each tensor is written once. */
function traceWriter(tf, file) {
  const written = new Set();
  const idOf = (tensor) => {
    const isAlive = tensor instanceof tf.Tensor && tf.engine().state.tensorInfo.has(tensor.dataId);
    if (!isAlive || tensor.isDisposed) return null;
    const text = JSON.stringify(encode(tf, tensor));
    const id = crypto.createHash("sha256").update(text).digest("hex");
    if (!written.has(id)) fs.writeFileSync(file, `{"id":"${id}","tensor":${text}}\n`);
    written.add(id);
    return id;
  };
  return (scope, name, inputs, outputs, { mask, iteration } = {}) => {
    const ids = { inputs: Array.from(inputs, idOf), outputs: Array.from(outputs, idOf) };
    const step = { scope, name, ...ids, mask: idOf(mask), iteration };
    fs.writeFileSync(file, `${JSON.stringify(step)}\n`);
  };
}

/** The tensor that a node's input names, from the innermost loop that has it. */
function inputOf(text, tensors, context) {
  const [name, ...rest] = text.split(":");
  const keys = context.currentContextIds.map((id) => (id ? `${name}-${id}` : name));
  return keys.map((key) => tensors[key]).find(Boolean)?.[Number(rest.at(-1) ?? 0)];
}

// tfjs has no hook for this. Its asynchronous executor calls the method below after each node,
// while the node's inputs are still alive.
function watchGraph(model, note) {
  const main = model.executor;
  const functions = Object.entries(main._functionExecutorMap ?? {});
  for (const [scope, executor] of [[[], main], ...functions.map(([name, e]) => [[name], e])]) {
    const original = executor.checkTensorForDisposal;
    executor.checkTensorForDisposal = (key, node, tensors, context, ...rest) => {
      if (node.op !== "Const" && node.op !== "Placeholder") {
        const inputs = node.inputNames.map((text) => inputOf(text, tensors, context));
        // The turns of nested loops overlap in time, so their order must be spelled out.
        const iteration = scope.length ? [] : context.currentContext.map((c) => c.iterationId);
        note(scope, node.name, inputs, tensors[key], { iteration });
      }
      return original.call(executor, key, node, tensors, context, ...rest);
    };
    for (const { name } of executor.graph.weights) {
      if (main.weightMap[name]) note(scope, name, [], main.weightMap[name]);
    }
  }
}

function watchLayers(model, note, scope = []) {
  for (const layer of model.layers) {
    // tfjs calls a layer again for each of its outputs. Only the first call is a step.
    const [original, seen] = [layer.call, new Set()];
    let isRepeat = false;
    const noteOnce = (...step) => isRepeat || note(...step);
    if (layer.layers) watchLayers(layer, noteOnce, [...scope, layer.name]);
    layer.call = (inputs, options) => {
      const given = [inputs, options?.initialState ?? []].flat();
      const [mask] = [options?.mask].flat();
      const ids = given.map((x) => x.id).join();
      isRepeat = seen.has(ids);
      const outputs = original.call(layer, inputs, options);
      if ([outputs].flat().length > 1) seen.add(ids);
      noteOnce(scope, layer.name, given, [outputs].flat(), { mask });
      return outputs;
    };
  }
}

/** Load a model.json that has one shard. */
function loadStaged(tf, modelPath) {
  const { weightsManifest, ...json } = JSON.parse(fs.readFileSync(modelPath, "utf8"));
  const [{ paths, weights }] = weightsManifest;
  const shard = new Uint8Array(fs.readFileSync(path.join(path.dirname(modelPath), paths[0])));
  return load(tf, { ...json, weightSpecs: weights, weightData: shard.buffer });
}

/** Answer a `trace` request: write each step to a file, and give the model's outputs. */
async function traceModel(tf, modelPath, inputs, tracePath) {
  const model = await loadStaged(tf, modelPath);
  const file = fs.openSync(tracePath, "w");
  // tfjs 4.22 frees tensors too early in some loops. Only what ops free themselves, in scopes
  // of their own, goes before the request's scope ends.
  const [{ dispose }, { scopeStack }] = [tf.Tensor.prototype, tf.engine().state];
  const depth = scopeStack.length;
  tf.Tensor.prototype.dispose = function () {
    if (scopeStack.length > depth) dispose.call(this);
  };
  try {
    (model instanceof tf.LayersModel ? watchLayers : watchGraph)(model, traceWriter(tf, file));
    return await predict(tf, model, inputs);
  } finally {
    tf.Tensor.prototype.dispose = dispose;
    fs.closeSync(file);
  }
}

module.exports = { loadStaged, predict, runModel, traceModel };
