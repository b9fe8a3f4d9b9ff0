// Workers that each recurse until V8 stops them.
const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");

function overflow() {
  const recurse = (n) => recurse(n + 1) + 1;
  try {
    return recurse(0);
  } catch (error) {
    return error.name;
  }
}

if (isMainThread) {
  const resourceLimits = { codeRangeSizeMb: 8 };
  const answers = [0, 1, 2, 3].map((workerData) =>
    new Promise((done) => new Worker(__filename, { workerData, resourceLimits }).on("message", done)));
  Promise.all(answers).then((all) => console.log(overflow(), all.join(" ")));
} else {
  parentPort.postMessage(`${workerData}:${overflow()}`);
}
