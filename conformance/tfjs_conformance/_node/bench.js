// Time work on real tfjs: node bench.js FOLDER BACKEND. `_bench/work.py` is the Python twin.
"use strict";
const { memberName, runProgram } = require("./evaluate.js");
const { loadTfjs } = require("./load.js");
const { outcomeOf, serve } = require("./protocol.js");

const lookUp = (tf, op) => op.split(".").reduce((owner, name) => owner[memberName(owner, name)], tf);

const MODES = {
  call: (tf, op, args) => () => op(...args),
  gradient(tf, op, [x, ...rest]) {
    const gradient = tf.grad((input) => op(input, ...rest));
    return () => gradient(x);
  },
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

const secondsSince = (start) => (performance.now() - start) / 1000;

loadTfjs(process.argv[2], process.argv[3]).then((tf) => {
  let work, inputs;

  async function prepare({ mode, op, args }) {
    tf.dispose(inputs);
    tf.disposeVariables();
    inputs = await runProgram(tf, args);
    return outcomeOf(tf, () => {
      work = MODES[mode](tf, lookUp(tf, op), inputs);
      const start = performance.now();
      const result = work();
      return [secondsSince(start), result];
    });
  }

  function batch(count) {
    const start = performance.now();
    for (let i = 0; i < count; i++) {
      const result = work();
      if (result.dispose) result.dispose();
      else tf.dispose(result);
    }
    return secondsSince(start);
  }

  return serve((request) => {
    if (request.describe) return { result: `${tf.version.tfjs} on Node ${process.version}` };
    if (!request.batches) return prepare(request);
    return { result: Array.from({ length: request.batches }, () => batch(request.count)) };
  });
});
