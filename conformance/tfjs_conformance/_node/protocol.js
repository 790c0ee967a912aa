// The JSON-lines protocol of docs/case-format.md.
"use strict";
const readline = require("node:readline");
const { Unsupported } = require("./evaluate.js");
const { Malformed, encode } = require("./values.js");

function statusOf(error, computed) {
  if (error instanceof WebAssembly.RuntimeError) return "failure";
  if (error instanceof Unsupported || /not registered for backend/.test(error?.message)) {
    return "unsupported";
  }
  return computed || error instanceof Malformed ? "malformed" : "refusal";
}

/** Give the outcome of `compute`, which may be asynchronous, and free the tensors that it made. */
async function outcomeOf(tf, compute) {
  const { state } = tf.engine();
  let computed = false;
  tf.engine().startScope();
  try {
    const result = await compute();
    computed = true;
    return { result: encode(tf, result) };
  } catch (error) {
    return { [statusOf(error, computed)]: String(error?.message ?? error).slice(0, 300) };
  } finally {
    // An op that throws can leave scopes open and the gradient tape running.
    Object.assign(state, { gradientDepth: 0, kernelDepth: 0 });
    try {
      while (state.scopeStack.length) tf.engine().endScope();
    } catch {
      // A malformed tensor cannot always be freed.
      Object.assign(state, { scopeStack: [], activeScope: null });
    }
  }
}

/** Answer each request on standard input with the outcome that `answer` gives for it. */
async function serve(answer) {
  const reply = (document) => process.stdout.write(`${JSON.stringify(document)}\n`);
  reply({ protocol: 1 });
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    reply({ id: request.id, ...(await answer(request)) });
  }
}

module.exports = { outcomeOf, serve };
