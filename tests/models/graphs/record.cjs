// Runs the graph models that record.py sends on standard input, on tfjs's cpu backend:
// node record.cjs TFJS_FOLDER
console.log = console.warn = () => {};
const path = require('path');
const tf = require('module').createRequire(path.join(process.argv[2], 'package.json'))('@tensorflow/tfjs');

const plain = value =>
  typeof value !== 'number' ? value
  : Number.isInteger(value) ? value
  : Number.isFinite(value) ? Number(value.toPrecision(7))
  : String(value);

async function answer(job, run) {
  const shard = new Uint8Array(Buffer.from(job.shard, 'base64')).buffer;
  const model = tf.loadGraphModelSync([structuredClone(job.document), shard]);
  const inputs = Object.entries(run).map(([name, x]) => [name, tf.tensor(x.values, x.shape, x.dtype)]);
  const outputs = [await model.executeAsync(Object.fromEntries(inputs), job.outputs)].flat();
  return outputs.map(y => ({shape: y.shape, dtype: y.dtype, values: Array.from(y.dataSync(), plain)}));
}

(async () => {
  await tf.setBackend('cpu');
  // tfjs 4.22 frees tensors too early in some loops, and these graphs are too small to need it.
  tf.Tensor.prototype.dispose = () => {};
  for (const job of JSON.parse(require('fs').readFileSync(0))) {
    try {
      const runs = [];
      for (const run of job.runs) runs.push(await answer(job, run));
      process.stdout.write(JSON.stringify({name: job.name, runs}) + '\n');
    } catch (error) {
      console.error(`${job.name}: ${error.message}`);
      process.exitCode = 1;
    }
  }
})();
