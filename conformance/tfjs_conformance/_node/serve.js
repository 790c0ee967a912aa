// Run cases on real tfjs: node serve.js FOLDER BACKEND
"use strict";
const { runProgram } = require("./evaluate.js");
const { loadTfjs } = require("./load.js");
const { traceModel } = require("./model.js");
const { outcomeOf, serve } = require("./protocol.js");

loadTfjs(process.argv[2], process.argv[3]).then((tf) =>
  serve(async ({ program, trace }) => {
    const outcome = await outcomeOf(tf, async () =>
      trace
        ? traceModel(tf, trace.model, await runProgram(tf, trace.inputs), trace.file)
        : runProgram(tf, program),
    );
    if (!outcome.failure) tf.disposeVariables();
    return outcome;
  }),
);
