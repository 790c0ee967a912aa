// Builds small models in real tfjs 4.22, saves and reloads each, and records its predictions.
// Run it with @tensorflow/tfjs on NODE_PATH; it rewrites tfjs.jsonl.gz beside this file.
const fs = require('fs'), path = require('path'), zlib = require('zlib');
console.warn = () => {};
const tf = require('@tensorflow/tfjs');
const L = tf.layers;

let state = 1;
const uniform = () => (state = state * 48271 % 2147483647) / 2147483647;
// Sixty-fourths are exact in float32, and compress well.
const draw = (shape, low, high) => tf.tensor(
  Array.from({length: tf.util.sizeFromShape(shape)}, () => Math.round(64 * (low + uniform() * (high - low))) / 64), shape);

const cases = [];
const add = (name, build, options = {}) => cases.push({name, build, ...options});
const chain = (x, layers) => layers.reduce((y, layer) => layer.apply(y), x);
// A functional model of some layers in a row.
const row = (name, shape, layers, options = {}) => add(name, () => {
  const x = tf.input({shape, dtype: options.dtype});
  return tf.model({inputs: x, outputs: chain(x, [layers()].flat())});
}, options);
const graph = (name, shapes, connect, options) => add(name, () => {
  const inputs = shapes.map(shape => tf.input({shape}));
  return tf.model({inputs, outputs: connect(...inputs)});
}, options);
const sequential = (...layers) => tf.sequential({layers});
// Changes the saved config of the last layer, for options that only Keras writes.
const keras = changes => ({edit: json => Object.assign(json.config.layers.at(-1).config, changes)});
const tokens = {inputs: () => [tf.tensor([[3, 1, 0, 2, 0], [0, 4, 4, 1, 2]])]};
const gaps = {inputs: () => [tf.mul(draw([2, 4, 3], -1, 1), [[[1], [0], [1], [0]], [[0], [1], [1], [1]]])]};
// In a model, tfjs fails on these layers; they work when they are applied directly.
const alone = {predict: (model, xs) => model.layers[1].apply(xs[0])};
const first = {dataFormat: 'channelsFirst'};
const sequences = {returnSequences: true};
const maskedTokens = () => L.embedding({inputDim: 5, outputDim: 3, maskZero: true});

for (const activation of ['elu', 'gelu', 'hardSigmoid', 'linear', 'logSoftmax', 'mish', 'relu', 'relu6',
                          'selu', 'sigmoid', 'softmax', 'softplus', 'softsign', 'swish', 'tanh']) {
  row(`activation ${activation}`, [2, 5], () => L.activation({activation}), {range: 8});
}
row('dense', [3], () => L.dense({units: 4, activation: 'relu'}));
row('dense on rank 4 without bias', [2, 2, 3], () => L.dense({units: 2, useBias: false, activation: 'softmax'}));
row('dense on int32', [3], () => L.dense({units: 2}), {dtype: 'int32', range: 5});
row('dense in two batches', [2], () => L.dense({units: 1}), {batch: 35});
row('flatten', [2, 3, 2], () => L.flatten());
row('flatten channels first', [2, 3, 2], () => L.flatten(first));
row('reshape', [2, 6], () => L.reshape({targetShape: [3, -1, 2]}));
row('reshape keeps int32', [4], () => L.reshape({targetShape: [2, 2]}), {dtype: 'int32', range: 5});
row('permute', [2, 3, 4], () => L.permute({dims: [3, 1, 2]}));
row('repeat vector', [3], () => L.repeatVector({n: 2}));
row('embedding', [5], () => L.embedding({inputDim: 5, outputDim: 2}), tokens);
row('noise layers', [2, 3], () => [L.dropout({rate: 0.5}), L.spatialDropout1d({rate: 0.5}),
  L.gaussianNoise({stddev: 1}), L.gaussianDropout({rate: 0.5}), L.alphaDropout({rate: 0.5})]);

row('relu layer', [6], () => L.reLU());
row('relu with a top', [6], () => L.reLU({maxValue: 0.5}));
row('relu ignores its slope', [6], () => L.reLU({maxValue: 6}), {range: 9, ...keras({negative_slope: 0.1, threshold: 1})});
row('leaky relu', [6], () => [L.leakyReLU(), L.leakyReLU({alpha: 0.5})]);
row('prelu', [2, 3], () => L.prelu());
row('prelu shared', [2, 2, 3], () => L.prelu({sharedAxes: [1, 2]}));
row('elu layer', [6], () => L.elu());
row('thresholded relu', [6], () => L.thresholdedReLU({theta: 0.25}));
row('softmax layer', [3], () => L.softmax());
row('softmax on two axes', [2, 3], () => L.softmax({axis: [1, 2]}));
row('softmax with a mask', [3, 3], () => [L.masking(), L.softmax({axis: -1})],
    {inputs: () => [tf.mul(draw([1, 3, 3], -1, 1), [[1], [0], [1]])]});

row('conv1d', [7, 2], () => L.conv1d({filters: 3, kernelSize: 3, strides: 2, padding: 'same', activation: 'tanh'}));
row('conv1d dilated', [7, 2], () => L.conv1d({filters: 2, kernelSize: 2, dilationRate: 3, useBias: false}));
row('conv1d channels first', [2, 2], () => L.conv1d({filters: 3, kernelSize: 1}), keras({data_format: 'channels_first'}));
row('conv2d', [5, 6, 2], () => L.conv2d({filters: 3, kernelSize: [3, 2], strides: [2, 1], padding: 'same', activation: 'relu'}));
row('conv2d dilated', [6, 6, 2], () => L.conv2d({filters: 2, kernelSize: 2, dilationRate: [2, 3], activation: 'elu'}));
row('conv2d channels first', [2, 4, 5], () => L.conv2d({filters: 3, kernelSize: 2, activation: 'softmax', ...first}));
row('conv2d of any size', [null, null, 2], () => L.conv2d({filters: 1, kernelSize: 2}));
row('conv3d', [3, 4, 3, 2], () => L.conv3d({filters: 2, kernelSize: 2, strides: [1, 2, 1], padding: 'same'}));
row('conv3d channels first', [2, 3, 4, 3], () => L.conv3d({filters: 2, kernelSize: 2, dilationRate: [1, 2, 1], ...first}));
row('conv2d transpose', [3, 2, 2], () => L.conv2dTranspose({filters: 3, kernelSize: 3, strides: 2}));
row('conv2d transpose with gaps', [2, 2, 2], () => L.conv2dTranspose({filters: 1, kernelSize: [2, 1], strides: 3}));
row('conv2d transpose same', [2, 3, 2], () => L.conv2dTranspose({filters: 3, kernelSize: 3, strides: [2, 1], padding: 'same', activation: 'relu', ...first}));
row('conv3d transpose', [2, 2, 2, 2], () => L.conv3dTranspose({filters: 2, kernelSize: 2, strides: [2, 1, 2]}));
row('conv3d transpose same', [2, 2, 1, 2], () => L.conv3dTranspose({filters: 3, kernelSize: 3, strides: 2, padding: 'same', ...first}));
row('depthwise', [5, 5, 2], () => L.depthwiseConv2d({kernelSize: 3, strides: 2, depthMultiplier: 2, padding: 'same', activation: 'relu6'}));
row('depthwise channels first', [2, 4, 4], () => L.depthwiseConv2d({kernelSize: 2, ...first}));
row('depthwise ignores dilation', [5, 5, 2], () => L.depthwiseConv2d({kernelSize: 2, dilationRate: 2, padding: 'same'}));
row('separable', [5, 5, 2], () => L.separableConv2d({filters: 3, kernelSize: 2, strides: 2, depthMultiplier: 2, activation: 'sigmoid'}),
    keras({depth_multiplier: 2}));
row('separable dilated', [5, 5, 2], () => L.separableConv2d({filters: 2, kernelSize: 2, dilationRate: 2, padding: 'same'}));
row('separable channels first', [2, 4, 5], () => L.separableConv2d({filters: 3, kernelSize: 2, activation: 'softmax', ...first}));
row('separable channels first on one row', [2, 1, 3], () => L.separableConv2d({filters: 2, kernelSize: 1, ...first}));

for (const kind of ['max', 'average']) {
  row(`${kind} pooling 1d`, [7, 2], () => L[`${kind}Pooling1d`]({poolSize: 3, strides: 2, padding: 'same'}));
  row(`${kind} pooling 2d`, [5, 4, 2], () => L[`${kind}Pooling2d`]({}));
  row(`${kind} pooling 2d channels first`, [2, 5, 4], () => L[`${kind}Pooling2d`]({poolSize: [3, 2], strides: [2, 1], padding: 'same', ...first}));
  row(`${kind} pooling 3d`, [3, 4, 3, 2], () => L[`${kind}Pooling3d`]({poolSize: 2, padding: 'same'}));
  row(`${kind} pooling 3d channels first`, [2, 3, 4, 3], () => L[`${kind}Pooling3d`]({poolSize: 2, strides: 1, ...first}));
}
for (const kind of ['Max', 'Average']) {
  row(`global ${kind} 1d`, [4, 3], () => [L.masking(), L[`global${kind}Pooling1d`]({})], gaps);
  row(`global ${kind} 2d`, [2, 3, 2], () => L[`global${kind}Pooling2d`]({}), keras({keepdims: true}));
  row(`global ${kind} 2d channels first`, [2, 3, 2], () => L[`global${kind}Pooling2d`](first));
}

row('batch norm', [2, 2, 3], () => L.batchNormalization({epsilon: 0.01}), keras({axis: [3]}));
row('batch norm bare', [3], () => L.batchNormalization({center: false, scale: false}));
row('batch norm channels first', [3, 2, 2], () => L.batchNormalization({axis: 1}));
row('layer norm', [2, 4], () => L.layerNormalization());
row('layer norm on two axes', [2, 3, 2], () => L.layerNormalization({axis: [1, 3], epsilon: 0.1}));
row('layer norm bare', [3, 2], () => L.layerNormalization({axis: 1, center: false, scale: false}));

row('zero padding', [2, 2, 2], () => [L.zeroPadding2d(), L.zeroPadding2d({padding: [[0, 1], [2, 0]], ...first})]);
row('cropping', [5, 6, 4], () => [L.cropping2D({cropping: [1, 0]}), L.cropping2D({cropping: [[0, 1], [2, 1]], ...first})]);
row('upsampling', [2, 2, 2], () => L.upSampling2d({size: [2, 3]}));
row('upsampling bilinear', [2, 2, 3], () => L.upSampling2d({interpolation: 'bilinear', ...first}));
row('rescaling', [4], () => L.rescaling({scale: 0.25, offset: -1}), {dtype: 'int32', range: 9});
for (const interpolation of ['bilinear', 'nearest']) {
  for (const cropToAspectRatio of [false, true]) {
    row(`resizing ${interpolation} ${cropToAspectRatio}`, [3, 5, 1], () => L.resizing({height: 5, width: 3, interpolation, cropToAspectRatio}), alone);
  }
  row(`random width ${interpolation}`, [2, 6, 1], () => L.randomWidth({factor: [0.1, 0.9], seed: 7, interpolation}), {calls: 2, ...alone});
}
for (const [height, width] of [[3, 2], [4, 5], [6, 6], [8, 3]]) {
  row(`center crop ${height} by ${width}`, [6, 6, 1], () => L.centerCrop({height, width}));
}
// CategoryEncoding overwrites the shape of its input, so that must not be the model's.
for (const outputMode of ['multiHot', 'count']) {
  row(`category encoding ${outputMode}`, [5], () => [L.reshape({targetShape: [5]}), L.categoryEncoding({numTokens: 6, outputMode})], tokens);
}
row('category encoding oneHot', [1], () => [L.reshape({targetShape: [1]}), L.categoryEncoding({numTokens: 4, outputMode: 'oneHot'})],
    {inputs: () => [tf.tensor([[3], [0]])]});

for (const merge of ['add', 'multiply', 'average', 'maximum', 'minimum']) {
  graph(merge, [[2, 3], [3], [2, 1]], (...xs) => L[merge]().apply(xs));
}
graph('concatenate', [[2, 3], [2, 1]], (...xs) => L.concatenate().apply(xs));
graph('concatenate along 1', [[2, 3], [1, 3]], (...xs) => L.concatenate({axis: 1}).apply(xs));
graph('concatenate along -2', [[2, 3], [2, 3]], (...xs) => L.concatenate({axis: -2}).apply(xs));
for (const [a, b, axes] of [[[3], [3], -1], [[2, 3], [4, 3], 2], [[3, 2], [3, 4], 1], [[2, 3], [3, 4], [2, 1]],
                            [[2, 3], [3], [2, 1]], [[3], [3, 2], 1], [[3], [2, 3], [1, 2]], [[3, 2], [3], 1]]) {
  graph(`dot ${a} with ${b}`, [a, b], (...xs) => L.dot({axes, normalize: a.length === b.length}).apply(xs));
}

for (const kind of ['simpleRNN', 'gru', 'lstm']) {
  const states = kind === 'lstm' ? [[2], [2]] : [[2]];
  row(kind, [null, 3], () => L[kind]({units: 2, dropout: 0.5, recurrentDropout: 0.5}));
  row(`${kind} backwards with states`, [4, 3], () => L[kind]({units: 2, goBackwards: true, returnState: true,
    useBias: false, activation: 'softsign', recurrentActivation: 'sigmoid', ...sequences}));
  row(`${kind} masked`, [4, 3], () => [L.masking(), L[kind]({units: 2, ...sequences}), L[kind]({units: 2, goBackwards: true})], gaps);
  graph(`${kind} with initial states`, [[4, 3], ...states], (x, ...initialState) => L[kind]({units: 2}).apply(x, {initialState}));
  add(`${kind} stateful`, () => sequential(L[kind]({units: 2, stateful: true, batchInputShape: [2, 3, 2]})), {calls: 3});
  row(`${kind} cell`, [4, 3], () => L.rnn({cell: L[`${kind}Cell`]({units: 2}), ...sequences}));
}
row('stacked cells', [4, 3], () => [L.masking(), L.rnn({returnState: true, ...sequences,
  cell: [L.lstmCell({units: 4}), L.gruCell({units: 3}), L.simpleRNNCell({units: 2})]})], gaps);
row('conv lstm', [3, 4, 4, 2], () => L.convLstm2d({filters: 2, kernelSize: 2, strides: 2, padding: 'same', returnState: true}));
row('conv lstm dilated', [2, 4, 4, 1], () => L.convLstm2d({filters: 2, kernelSize: 2, dilationRate: 2, goBackwards: true, ...sequences}));
row('conv lstm channels first', [2, 2, 4, 3], () => L.convLstm2d({filters: 3, kernelSize: 2, ...first, ...sequences}));
add('conv lstm stateful', () => sequential(L.convLstm2d({filters: 1, kernelSize: 2, stateful: true, batchInputShape: [2, 2, 3, 3, 1]})), {calls: 2});
for (const mergeMode of ['concat', 'sum', 'ave', 'mul', null]) {
  row(`bidirectional ${mergeMode}`, [4, 3], () => L.bidirectional({layer: L.gru({units: 2, ...sequences}), mergeMode}));
}
row('bidirectional masked', [5], () => [maskedTokens(), L.bidirectional({layer: L.lstm({units: 2, ...sequences})}),
  L.bidirectional({layer: L.simpleRNN({units: 2, goBackwards: true})})], tokens);
graph('bidirectional with states', [[4, 3], [2], [2], [2], [2]],
      (x, ...initialState) => L.bidirectional({layer: L.lstm({units: 2, returnState: true})}).apply(x, {initialState}));
row('time distributed', [2, 3, 3, 1], () => [L.timeDistributed({layer: L.conv2d({filters: 2, kernelSize: 2})}),
  L.timeDistributed({layer: L.flatten()}), L.timeDistributed({layer: L.dense({units: 2})})]);
row('time distributed lstm', [2, 3, 2], () => L.timeDistributed({layer: L.lstm({units: 2})}));
row('time distributed model', [2, 3], () => L.timeDistributed({layer: sequential(L.dense({units: 2, inputShape: [3]}), L.batchNormalization())}));

row('mask through other layers', [5], () => [maskedTokens(), L.dropout({rate: 0.1}), L.layerNormalization(),
  L.timeDistributed({layer: L.dense({units: 2})}), L.lstm({units: 2})], tokens);
row('mask left over', [5], () => [maskedTokens(), L.dense({units: 2}), L.conv1d({filters: 2, kernelSize: 2}), L.gru({units: 2})], tokens);
row('mask into a nested model', [5], () => [maskedTokens(), sequential(L.gru({units: 2, inputShape: [5, 3]}))], tokens);
for (const order of ['first', 'last']) {
  graph(`mask from the ${order} branch`, [[5]], x => {
    const branches = [maskedTokens(), L.embedding({inputDim: 5, outputDim: 2})].map(layer => chain(x, [layer, L.gru({units: 2})]));
    return L.concatenate().apply(order === 'first' ? branches : branches.reverse());
  }, tokens);
}
graph('masks concatenated', [[5]], x => chain([maskedTokens().apply(x), maskedTokens().apply(x)], [L.concatenate(), L.gru({units: 2})]), tokens);

add('sequential', () => sequential(L.conv2d({filters: 2, kernelSize: 2, inputShape: [4, 4, 1], kernelRegularizer: 'l1l2'}),
  L.batchNormalization(), L.reLU(), L.maxPooling2d({}), L.flatten(), L.dense({units: 3, activation: 'softmax'})));
add('sequential from an embedding', () => sequential(L.embedding({inputDim: 5, outputDim: 2, inputLength: 5}), L.flatten(), L.dense({units: 1})), tokens);
add('sequential of models', () => {
  const x = tf.input({shape: [3]});
  const base = tf.model({inputs: x, outputs: L.dense({units: 4, trainable: false}).apply(x)});
  return sequential(sequential(base, L.reLU()), sequential(L.dense({units: 2, inputShape: [4]})));
});
add('with optimizer state', () => {
  const model = sequential(L.dense({units: 2, inputDim: 3}));
  model.compile({optimizer: 'adam', loss: 'meanSquaredError'});
  return model;
}, {train: true});
graph('shared layer', [[3], [3]], (a, b) => {
  const shared = L.dense({units: 3, activation: 'tanh'});
  return [shared.apply(shared.apply(a)), shared.apply(b)];
});
graph('shared layer renumbered', [[3], [3]], (a, b) => {
  const shared = L.dense({units: 3});
  const late = shared.apply(L.reLU().apply(a));
  return [late, chain(b, [shared, L.elu(), L.elu(), L.elu()])];
});
graph('shared nested model', [[3], [2]], (a, b) => {
  const [p, q] = [tf.input({shape: [3]}), tf.input({shape: [2]})];
  const inner = tf.model({inputs: [p, q], outputs: [L.dense({units: 3}).apply(q), L.dense({units: 2}).apply(p)]});
  return inner.apply(inner.apply([a, b]));
});
graph('encoder and decoder', [[4, 3], [3, 2]], (source, target) => {
  const [, ...initialState] = L.lstm({units: 2, returnState: true}).apply(source);
  return L.dense({units: 2}).apply(L.lstm({units: 2, ...sequences}).apply(target, {initialState}));
});

const plain = tensor => ({shape: tensor.shape, dtype: tensor.dtype, values: Array.from(tensor.dataSync(), v => Number(v.toPrecision(8)))});

async function record({name, build, edit, inputs, range = 1, batch = 2, calls = 1, train, predict}) {
  state = [...name].reduce((sum, letter) => sum * 31 % 1000003 + letter.charCodeAt(0), 1);
  const model = build();
  for (const weight of model.weights) {
    weight.write(weight.name.includes('variance') ? draw(weight.shape, 0.5, 1.5) : draw(weight.shape, -1, 1));
  }
  const xs = inputs?.() ?? model.inputs.map(x => draw([batch, ...x.shape.slice(1).map(n => n ?? 3)], -range, range).cast(x.dtype));
  if (train) await model.trainOnBatch(xs, tf.zerosLike(model.predict(xs)));
  let saved;
  await model.save({save: async artifacts => { saved = artifacts; }}, {includeOptimizer: train});
  const {weightSpecs, weightData, ...json} = saved;
  edit?.(json.modelTopology);
  json.weightsManifest = [{paths: ['weights.bin'], weights: weightSpecs}];
  const line = {name, portable: !predict, json: JSON.parse(JSON.stringify(json)), weights: Buffer.from(weightData).toString('base64'), inputs: xs.map(plain)};
  const loaded = await tf.loadLayersModel({load: async () => saved});
  return JSON.stringify({...line, calls: Array.from({length: calls}, () => [predict?.(loaded, xs) ?? loaded.predict(xs)].flat().map(plain))});
}

(async () => {
  await tf.setBackend('cpu');
  const lines = [];
  for (const item of cases) {
    await record(item).then(line => lines.push(line), error => {
      console.error(`${item.name}: ${error.message}`);
      process.exitCode = 1;
    });
  }
  fs.writeFileSync(path.join(__dirname, 'tfjs.jsonl.gz'), zlib.gzipSync(lines.join('\n') + '\n', {level: 9}));
})();
