// The peer of bench_inspect.py: validates every model in a folder, in one process.
// Usage: node validate_models.cjs FOLDER_WITH_NODE_MODULES MODELS
const fs = require("node:fs");
const path = require("node:path");

const [peers, folder] = process.argv.slice(2);
const { validateBytes } = require(path.join(peers, "node_modules", "gltf-validator"));
const read = (name) => new Uint8Array(fs.readFileSync(path.join(folder, name)));

async function main() {
  const results = [];
  for (const name of fs.readdirSync(folder).filter((name) => /\.(glb|gltf)$/.test(name))) {
    const report = await validateBytes(read(name), {
      externalResourceFunction: async (uri) => read(decodeURIComponent(uri)),
    });
    if (report.issues.numErrors) throw new Error(`${name}: ${JSON.stringify(report.issues.messages[0])}`);
    results.push(report.info);
  }
  console.log(JSON.stringify(results));
}

main();
