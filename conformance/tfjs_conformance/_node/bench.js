// Time work on real tfjs: node bench.js FOLDER BACKEND. `_bench/work.py` is the Python twin.
"use strict";
const { memberName, runProgram } = require("./evaluate.js");
const { loadTfjs } = require("./load.js");
const { loadStaged, predict } = require("./model.js");
const { outcomeOf, serve } = require("./protocol.js");

const lookUp = (tf, op) => op.split(".").reduce((owner, name) => owner[memberName(owner, name)], tf);

const MODES = {
  call: (tf, op, args) => () => op(...args),
  gradient(tf, op, [x, ...rest]) {
    const gradient = tf.grad((input) => op(input, ...rest));
    return () => gradient(x);
  },
  "filter gradient": (tf, op, [x, filter, ...rest]) =>
    MODES.gradient(tf, (weights) => op(x, weights, ...rest), [filter]),
  training(tf, makeOptimizer, [rate, x, labels, layers]) {
    const optimizer = makeOptimizer(rate);
    const variables = layers.map((layer) => layer.map((initial) => tf.variable(initial)));
    const dense = (input, [kernel, bias]) => tf.add(tf.matMul(input, kernel), bias);
    const loss = () => {
      const hidden = variables.slice(0, -1).reduce((h, layer) => tf.relu(dense(h, layer)), x);
      return tf.losses.softmaxCrossEntropy(labels, dense(hidden, variables.at(-1)));
    };
    const step = () => optimizer.minimize(loss, true);
    step().dispose();
    return step;
  },
};

/** A run from arrays to arrays, by the synchronous executor if the graph allows: it is quicker. */
async function modelRun(tf, [path, inputs]) {
  const model = await loadStaged(tf, path);
  let compute = (xs) => [model.predict(xs)].flat();
  try {
    tf.dispose(compute(inputs));
  } catch {
    compute = (xs) => predict(tf, model, xs);
  }
  const arrays = inputs.map((x) => [x.dataSync().slice(), x.shape, x.dtype]);
  const run = async () => {
    const xs = arrays.map((array) => tf.tensor(...array));
    const ys = await compute(xs);
    for (const y of ys) y.dataSync();
    tf.dispose(xs.filter((x) => !ys.includes(x)));
    return ys;
  };
  return Object.assign(run, { model });
}

const secondsSince = (start) => (performance.now() - start) / 1000;

loadTfjs(process.argv[2], process.argv[3]).then((tf) => {
  let work, inputs;

  async function prepare({ mode, op, args }) {
    tf.dispose(inputs);
    work?.model?.dispose();
    work = undefined;
    tf.disposeVariables();
    inputs = await runProgram(tf, args);
    // A model's weights must outlive the scope of `outcomeOf`.
    const loading = mode === "model" && modelRun(tf, inputs);
    await Promise.allSettled([loading]);
    return outcomeOf(tf, async () => {
      work = (await loading) || MODES[mode](tf, lookUp(tf, op), inputs);
      const start = performance.now();
      const result = await work();
      return [secondsSince(start), result];
    });
  }

  async function batch(count) {
    const start = performance.now();
    for (let i = 0; i < count; i++) {
      let result = work();
      if (result instanceof Promise) result = await result;
      if (result.dispose) result.dispose();
      else tf.dispose(result);
    }
    return secondsSince(start);
  }

  return serve(async (request) => {
    if (request.describe) return { result: `${tf.version.tfjs} on Node ${process.version}` };
    if (!request.batches) return prepare(request);
    const result = [];
    while (result.length < request.batches) result.push(await batch(request.count));
    return { result };
  });
});
