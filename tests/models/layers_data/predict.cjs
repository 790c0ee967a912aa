// Loads saved models in real tfjs and prints their predictions: node predict.cjs TFJS_FOLDER
// Standard input lists {path, inputs}. A model that fails gives its error message.
const fs = require('fs'), path = require('path');
const tf = require('module').createRequire(path.join(process.argv[2], 'package.json'))('@tensorflow/tfjs');

async function predict(job) {
  const artifacts = await tf.io.getModelArtifactsForJSON(JSON.parse(fs.readFileSync(job.path)), async ([group]) =>
    [group.weights, new Uint8Array(fs.readFileSync(path.join(path.dirname(job.path), group.paths[0]))).buffer]);
  const model = await tf.loadLayersModel({load: async () => artifacts});
  const outputs = [model.predict(job.inputs.map(x => tf.tensor(x.values, x.shape, x.dtype)))].flat();
  return outputs.map(y => ({shape: y.shape, dtype: y.dtype, values: Array.from(y.dataSync())}));
}

(async () => {
  await tf.setBackend('cpu');
  const answers = [];
  for (const job of JSON.parse(fs.readFileSync(0))) answers.push(await predict(job).catch(error => error.message));
  process.stdout.write(JSON.stringify(answers));
})();
