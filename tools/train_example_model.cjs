// Trains the model behind example_model_path() in real tfjs, on generated pictures of stripes.
// Run it with @tensorflow/tfjs on NODE_PATH.
const fs = require('fs'), path = require('path');
console.warn = () => {};
const tf = require('@tensorflow/tfjs');

const FOLDER = path.join(__dirname, '../reference/tfjs_reference/_models/example');
const LABELS = ['horizontal', 'vertical', 'diagonal'];
const SIZE = 16;

let state = 1;
const uniform = (low, high) => low + (high - low) * (state = state * 48271 % 2147483647) / 2147483647;

function picture(label) {
  const [down, across] = [[1, 0], [0, 1], [0.7, uniform(0, 1) < 0.5 ? 0.7 : -0.7]][label];
  const [frequency, phase] = [uniform(0.7, 2), uniform(0, 6.3)];
  const [dark, light] = [0, 0.6].map(low => [0, 1, 2].map(() => uniform(low, low + 0.4)));
  return Array.from({length: SIZE * SIZE}, (_, i) => {
    const share = 0.5 + 0.5 * Math.sin(phase + frequency * (down * Math.floor(i / SIZE) + across * (i % SIZE)));
    return dark.map((value, c) => value + share * (light[c] - value) + uniform(-0.05, 0.05));
  }).flat();
}

function samples(count) {
  const labels = Array.from({length: count}, (_, i) => i % 3);
  return [tf.tensor(labels.map(picture)).reshape([count, SIZE, SIZE, 3]), tf.oneHot(labels, 3)];
}

(async () => {
  const seeded = seed => ({kernelInitializer: tf.initializers.glorotUniform({seed})});
  const model = tf.sequential({name: 'stripes', layers: [
    tf.layers.inputLayer({name: 'picture', inputShape: [SIZE, SIZE, 3]}),
    tf.layers.conv2d({name: 'edges', filters: 8, kernelSize: 3, activation: 'relu', ...seeded(1)}),
    tf.layers.maxPooling2d({name: 'pool'}),
    tf.layers.conv2d({name: 'patterns', filters: 8, kernelSize: 3, activation: 'relu', ...seeded(2)}),
    tf.layers.globalAveragePooling2d({name: 'features'}),
    tf.layers.dense({name: 'scores', units: 3, activation: 'softmax', ...seeded(3)}),
  ]});
  model.compile({optimizer: tf.train.adam(0.01), loss: 'categoricalCrossentropy', metrics: ['accuracy']});
  await model.fit(...samples(240), {epochs: 10, batchSize: 12, shuffle: false, verbose: 0});
  console.log('accuracy on new pictures:', model.evaluate(...samples(150))[1].arraySync());
  model.setUserDefinedMetadata({labels: LABELS});
  await model.save({save: async ({weightSpecs, weightData, ...json}) => {
    json.weightsManifest = [{paths: ['weights.bin'], weights: weightSpecs}];
    fs.mkdirSync(FOLDER, {recursive: true});
    fs.writeFileSync(path.join(FOLDER, 'model.json'), JSON.stringify(json) + '\n');
    fs.writeFileSync(path.join(FOLDER, 'weights.bin'), Buffer.from(weightData));
  }});
})();
