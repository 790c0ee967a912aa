// Prints the kernels that real tfjs can differentiate: node gradient_kernels.cjs TFJS_FOLDER
const path = require("path");
const tf = require("module").createRequire(path.join(process.argv[2], "package.json"))("@tensorflow/tfjs");

const names = Object.values(tf).filter((value) => typeof value === "string" && tf.getGradient(value));
console.log([...new Set(names)].join("\n"));
